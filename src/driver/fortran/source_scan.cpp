#include "driver/fortran/source_scan.h"

#include <algorithm>

#include "support/text.h"

namespace ferry::driver {
namespace {

constexpr std::string_view kSentinel = "!$omp";

// Follows `#line "FILE" LINE` and `#line LINE`, which name the place of the next line.
void followLineMarker(std::string_view line, SourceLocation& next) {
  size_t open = line.find('"');
  size_t close = line.rfind('"');
  if (open != close) next.file = line.substr(open + 1, close - open - 1);
  next.line = parseInteger(line.substr(line.rfind(' ') + 1)).value_or(next.line);
}

void addDirectiveLine(std::string text, const SourceLocation& where, size_t begin,
                      std::vector<Directive>& directives) {
  bool continues = !directives.empty() && directives.back().text.ends_with('&');
  if (!continues) {
    directives.push_back({where, std::move(text), begin});
    return;
  }
  directives.back().text.pop_back();
  directives.back().text += text.substr(text.starts_with('&') ? 1 : 0);
}

}  // namespace

std::string takeClause(std::string_view& text) {
  constexpr std::string_view kNowait = "nowait";
  if (text.starts_with(',')) text.remove_prefix(1);
  bool bare = text.starts_with(kNowait) && !text.starts_with("nowait(");
  size_t end = bare ? kNowait.size() : 0;
  for (int depth = 0; !bare && end < text.size();) {
    char letter = text[end++];
    depth += (letter == '(') - (letter == ')');
    if (letter == ')' && depth == 0) break;
  }
  std::string clause(text.substr(0, end));
  text.remove_prefix(end);
  return clause;
}

bool SourceScan::usesDevices() const {
  return mentions("target") || mentions("requires") || mentions("declaremapper");
}

bool SourceScan::mentions(std::string_view word) const {
  return std::ranges::any_of(directives,
                             [&](const Directive& directive) { return directive.mentions(word); });
}

bool SourceScan::demands(std::string_view clause) const {
  return std::ranges::any_of(directives, [&](const Directive& directive) {
    return directive.text.starts_with("requires") && directive.mentions(clause);
  });
}

SourceScan scanSource(const std::string& file, std::string_view text) {
  SourceScan scan;
  SourceLocation where{file, 1};
  for (const size_t size = text.size(); !text.empty();) {
    size_t begin = size - text.size();
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with("#line ")) {
      followLineMarker(line, where);
      continue;
    }
    std::string words = normalised(line);
    if (words.starts_with(kSentinel)) {
      addDirectiveLine(words.substr(kSentinel.size()), where, begin, scan.directives);
      scan.directives.back().end = size - text.size();
      scan.directives.back().last_line = where.line;
    }
    scan.has_do_concurrent |= words.find("concurrent") != std::string::npos;
    scan.has_module |= words.starts_with("module") || words.starts_with("submodule");
    where.line++;
  }
  return scan;
}

}  // namespace ferry::driver
