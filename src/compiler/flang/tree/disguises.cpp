#include "compiler/flang/tree/disguises.h"

#include <algorithm>

namespace ferry::flang {
namespace {

constexpr std::string_view kLoop = "loop";
constexpr std::string_view kMetadirective = "metadirective";
constexpr std::string_view kUsesAllocators = "uses_allocators";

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
  char* start = begin;
  if ((take(begin, end, "end") || take(begin, end, "begin")) && take(begin, end, kMetadirective)) {
    change(start, std::string(begin - kMetadirective.size() - start, ' '));
    change(begin - kMetadirective.size(), kMetadirective);  // only to find it again
  }
  if (take(begin, end, "parallel") && take(begin, end, kLoop))
    return change(begin - kLoop.size(), "do  ");

  if (take(begin, end, "atomic")) return hideWeak(begin, end);
  if (take(begin, end, "ordered") && take(begin, end, "doacross") && take(begin, end, "(") &&
      take(begin, end, "source"))
    return change(begin, std::string(std::find(begin, end, ')') - begin, ' '));

  char quote = 0;
  for (char* at = begin; at != end; at++) {
    if (*at == '"' || *at == '\'') quote = quote == 0 ? *at : quote == *at ? 0 : quote;
    if (quote == 0 && std::string_view(at, end).starts_with(kUsesAllocators))
      disguiseAllocators(at, end);
    char* list = at;
    if (quote != 0 || std::string_view(begin, at).ends_with("default") || *at == ' ' ||
        !take(list, end, "map") || !take(list, end, "(") || hasModifiers({list, end}))
      continue;
    take(list, end, "");
    // Only a keyword has to be in lower case.
    change(list, std::string(1, parser::ToUpperCaseLetter(*list)));
  }
}

// A comparison that never fails spuriously is a weak one too.
void Disguises::hideWeak(char* begin, char* end) {
  char* comma = nullptr;
  for (int depth = 0; begin != end; begin++) {
    depth += (*begin == '(') - (*begin == ')');
    if (char* after = begin; depth == 0 && take(after, end, "weak")) {
      char* first = comma ? comma : begin;
      return change(first, std::string(after - first, ' '));
    }
    if (*begin != ' ') comma = *begin == ',' ? begin : nullptr;
  }
}

void Disguises::disguiseAllocators(char* name, char* end) {
  char* at = name + kUsesAllocators.size();
  if (!take(at, end, "(")) return;
  change(name, "private        ");
  for (int depth = 1; at != end && depth > 0; at++) {
    depth += (*at == '(') - (*at == ')');
    if (depth == 1 && (*at == ':' || *at == ';')) change(at, ",");
  }
}

bool Disguises::hasChanged(parser::CharBlock text, std::string_view letters) const {
  auto next = originals_.lower_bound(text.begin());
  return next != originals_.end() && next->first < text.end() && next->second == letters;
}

void Disguises::change(char* at, std::string_view letters) {
  originals_.try_emplace(at, at, letters.size());
  std::ranges::copy(letters, at);
}

void Disguises::remove(Tree& tree) {
  for (auto& [at, letters] : originals_) std::ranges::copy(letters, at);
  auto restore_name = [&](Specification& directive) {
    parser::CharBlock name = directive.DirName().source;
    if (hasChanged(name, kLoop)) rename(directive, Directive::OMPD_parallel_loop);
    std::list<Clause>& clauses = clausesOf(directive);
    if (hasChanged(name, kMetadirective)) clauses.emplace_back(Clause::Full());
    for (auto clause = clauses.begin(); clause != clauses.end(); ++clause)
      if (std::holds_alternative<Clause::Private>(clause->u) &&
          hasChanged(clause->source, kUsesAllocators))
        clauses.emplace(clause, Clause::UsesAllocators());
  };
  if (!originals_.empty()) visit(tree.program, {.directive = restore_name});
}

}  // namespace ferry::flang
