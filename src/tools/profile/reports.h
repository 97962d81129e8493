// The three forms of a profile's summary.
#pragma once

#include "tools/output.h"
#include "tools/profile/findings.h"
#include "tools/profile/summary.h"
#include "tools/profile/timeline.h"

namespace ferry::tools {

struct Report {
  const std::vector<profile::Process>& processes;
  std::vector<KernelTotals> kernels;
  std::vector<VariableTotals> variables;
  std::vector<Finding> findings;
};

std::string textReport(const Report& report);
Json jsonReport(const Report& report);
std::string htmlReport(const Report& report, const Timeline& timeline);

}  // namespace ferry::tools
