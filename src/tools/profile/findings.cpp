#include "tools/profile/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/text.h"

namespace ferry::tools {

Finding& Findings::at(std::string_view kind, const std::string& file, uint32_t line,
                      const std::string& variable) {
  return findings_
      .try_emplace({kind, file, line, variable},
                   Finding{.kind = kind, .file = file, .line = line, .variable = variable})
      .first->second;
}

std::vector<Finding> Findings::ranked() const {
  std::vector<Finding> list;
  list.reserve(findings_.size());
  for (const auto& [key, finding] : findings_) list.push_back(finding);
  std::ranges::sort(list, std::greater(), [](const Finding& finding) {
    return std::pair(!finding.estimated, finding.wasted_time);
  });
  return list;
}

std::string directiveFor(std::string_view file, std::string_view text) {
  bool fortran = normalised(std::filesystem::path(file).extension().string()).starts_with(".f");
  return fmt::format("{} {}", fortran ? "!$omp" : "#pragma omp", text);
}

}  // namespace ferry::tools
