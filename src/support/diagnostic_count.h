#pragma once

#include <cstdint>

namespace ferry {

// How often this thread has called printDiagnostic.
uint64_t diagnosticsPrinted();

}  // namespace ferry
