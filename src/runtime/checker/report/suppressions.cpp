#include "runtime/checker/report/suppressions.h"

#include <fnmatch.h>

#include <algorithm>
#include <sstream>

#include "support/files.h"
#include "support/text.h"

namespace ferry::checker {
namespace {

std::string trimmed(std::string_view text) {
  size_t first = text.find_first_not_of(" \t\r");
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(" \t\r") + 1 - first));
}

}  // namespace

void Suppressions::load(const std::string& file) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::vector<std::string> kinds = {"*"};
  for (auto kind :
       {kStaleRead, kUninitializedRead, kOutOfBounds, kUnmappedAccess, kDataRace, kLeak})
    kinds.emplace_back(kind);

  std::string text = readFile(file);
  std::istringstream lines(
      text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  SourceLocation where{file};
  for (std::string line; std::getline(lines, line);) {
    where.line++;
    line = trimmed(line);
    if (line.empty() || line.starts_with('#')) continue;
    size_t colon = line.find(':');
    if (colon == std::string::npos)
      failAt(where, "a suppression is KIND:PATTERN, as in stale-read:solver.c");
    Rule rule{normalised(line.substr(0, colon)), trimmed(line.substr(colon + 1))};
    if (std::ranges::find(kinds, rule.kind) == kinds.end())
      failAt(where, "unknown kind '{}'; did you mean '{}'?", rule.kind, nearest(rule.kind, kinds));
    rules_.push_back(rule);
  }
}

bool Suppressions::match(const Report& report) const {
  const std::string& file = report.where.file;
  std::string base = std::filesystem::path(file).filename();
  std::string line = fmt::format(":{}", report.where.line);
  std::vector<std::string> names = {file,           base, file + line, base + line, report.function,
                                    report.variable};
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    auto matches = [&](const std::string& name) {
      return fnmatch(rule.pattern.c_str(), name.c_str(), 0) == 0;
    };
    return (rule.kind == "*" || rule.kind == report.kind) && std::ranges::any_of(names, matches);
  });
}

}  // namespace ferry::checker
