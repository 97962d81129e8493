#pragma once

#include "runtime/checker/report/report.h"

namespace ferry::checker {

// SARIF 2.1.0, which code-review and CI services show beside the source.
void writeSarif(const std::string& file, const std::vector<Report>& reports);

}  // namespace ferry::checker
