#include "compiler/flang/tree/disguises.h"

#include <algorithm>

namespace ferry::flang {
namespace {

constexpr std::string_view kLoop = "loop";

// Steps over a word, if it comes next. Blanks may be anywhere, or nowhere.
bool take(char*& at, const char* end, std::string_view word) {
  char* next = at;
  while (next != end && *next == ' ') next++;
  if (!std::string_view(next, end).starts_with(word)) return false;
  at = next + word.size();
  return true;
}

// Whether a colon comes before the parenthesis that closes the clause.
bool hasModifiers(std::string_view list) {
  int depth = 0;
  for (char letter : list) {
    depth += (letter == '(') - (letter == ')');
    if (depth < 0 || (letter == ':' && depth == 0)) return depth == 0;
  }
  return true;
}

}  // namespace

Disguises::Disguises(FrontEnd::Characters prescanned) {
  for (char *line = prescanned.begin, *end = line; end != prescanned.end; line = end + 1) {
    end = std::find(line, prescanned.end, '\n');
    if (take(line, end, "!$omp")) disguiseDirective(line, end);
  }
}

void Disguises::disguiseDirective(char* begin, char* end) {
  take(begin, end, "end");
  if (take(begin, end, "parallel") && take(begin, end, kLoop))
    return change(begin - kLoop.size(), "do  ");

  char quote = 0;
  for (char* at = begin; at != end; at++) {
    if (*at == '"' || *at == '\'') quote = quote == 0 ? *at : quote == *at ? 0 : quote;
    char* list = at;
    if (quote != 0 || std::string_view(begin, at).ends_with("default") || *at == ' ' ||
        !take(list, end, "map") || !take(list, end, "(") || hasModifiers({list, end}))
      continue;
    take(list, end, "");
    // Only a keyword has to be in lower case.
    change(list, std::string(1, parser::ToUpperCaseLetter(*list)));
  }
}

void Disguises::change(char* at, std::string_view letters) {
  originals_.try_emplace(at, at, letters.size());
  std::ranges::copy(letters, at);
}

void Disguises::remove(Tree& tree) {
  for (auto& [at, letters] : originals_) std::ranges::copy(letters, at);
  auto restore_name = [&](Specification& directive) {
    parser::CharBlock name = directive.DirName().source;
    auto next = originals_.lower_bound(name.begin());
    if (next != originals_.end() && next->first < name.end() && next->second == kLoop)
      rename(directive, Directive::OMPD_parallel_loop);
  };
  if (!originals_.empty()) visit(tree.program, {.directive = restore_name});
}

}  // namespace ferry::flang
