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

// Labelled loops are left out, as their ends are.
bool opensDoBlock(std::string_view words) {
  size_t name = words.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
  if (name != std::string_view::npos && words[name] == ':')
    return opensDoBlock(words.substr(name + 1));
  if (!words.starts_with("do") || (words.size() > 2 && std::isdigit(words[2]))) return false;
  if (words == "do" || words.starts_with("dowhile(") || words.starts_with("doconcurrent"))
    return true;
  return name != std::string_view::npos && words[name] == '=' &&
         splitOutside(words, ',').size() > 1;
}

// Finds Directive::loop_end.
class DoBlocks {
 public:
  void follow(std::string_view words, size_t begin, std::vector<Directive>& directives) {
    if (opensDoBlock(words)) {
      open_.push_back(seen_ < directives.size() ? std::optional(directives.size() - 1)
                                                : std::nullopt);
    } else if (words.starts_with("enddo") && !open_.empty()) {
      if (open_.back()) directives[*open_.back()].loop_end = begin;
      open_.pop_back();
    }
    if (!words.empty() && !words.starts_with('!')) seen_ = directives.size();
  }

 private:
  std::vector<std::optional<size_t>> open_;  // the directive just before each
  size_t seen_ = 0;                          // the directives before the last statement
};

}  // namespace

std::vector<std::string> splitOutside(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  int depth = 0;
  for (char letter : text) {
    depth += (letter == '(' || letter == '[') - (letter == ')' || letter == ']');
    if (letter == separator && depth == 0)
      pieces.emplace_back();
    else
      pieces.back() += letter;
  }
  return pieces;
}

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
  DoBlocks blocks;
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
    blocks.follow(words, begin, scan.directives);
    scan.has_do_concurrent |= words.find("concurrent") != std::string::npos;
    scan.has_module |= words.starts_with("module") || words.starts_with("submodule");
    where.line++;
  }
  return scan;
}

}  // namespace ferry::driver
