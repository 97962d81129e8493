#pragma once

#include "sanitizer/report/report.h"

namespace ferry::sanitizer {

// SARIF 2.1.0, which code-review and CI services show beside the source.
void writeSarif(const std::string& file, const std::vector<Report>& reports);

}  // namespace ferry::sanitizer
