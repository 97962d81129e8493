// OpenMP 5.2 respelled some clauses, and Clang takes only one version's spellings at a time. Under
// 5.1, the default, each new one becomes the old one that means the same.
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

using namespace clang;

constexpr StringRef kIteration = "omp_cur_iteration";

bool isOneOf(TokenSpan tokens, std::initializer_list<StringRef> words) {
  return tokens.size() == 1 && llvm::is_contained(words, wordOf(tokens[0]));
}

// The x of `word(x)`; empty for anything else.
Tokens argumentOf(StringRef word, TokenSpan tokens) {
  if (tokens.size() < 4 || wordOf(tokens[0]) != word || tokens[1].isNot(tok::l_paren) ||
      closingBracket(tokens, 1) != tokens.size() - 1)
    return {};
  return tokens.drop_front(2).drop_back();
}

// The map type may stand anywhere among the modifiers, or be left out.
void putMapTypeLast(Clause& clause, const Construct& construct) {
  ListClause map(clause);
  auto has_type = [](const Tokens& part) {
    return !part.empty() &&
           isOneOf(part.back(), {"alloc", "to", "from", "tofrom", "release", "delete"});
  };
  auto type = llvm::find_if(map.modifiers, has_type);
  if (type != map.modifiers.end() && std::next(type) == map.modifiers.end()) return;
  if (type != map.modifiers.end())
    std::rotate(type, std::next(type), map.modifiers.end());
  else if (construct.directive.startsWith("target enter"))
    map.modifiers.push_back(construct.write("to"));
  else if (construct.directive.startsWith("target exit"))
    map.modifiers.push_back(construct.write("from"));
  else if (!map.modifiers.empty())
    map.modifiers.push_back(construct.write("tofrom"));
  else
    return;
  if (llvm::none_of(map.items, [](const Tokens& item) { return item.empty(); }))
    clause.arguments = map.arguments(construct.write);
}

// `linear(x: ref, step(2))` was `linear(ref(x): 2)`. Where 5.1 has a meaning too, that one holds:
// `val` may be the step's variable, and `step` a function.
void respellLinear(Clause& clause, const Construct& construct) {
  std::vector<Tokens> halves = splitAt(clause.arguments, tok::colon);
  if (halves.size() != 2) return;
  std::vector<Tokens> parts = splitAt(halves[1], tok::comma);
  auto is_uniform = [&](const Token& name) {
    return llvm::any_of(construct.directive.clauses, [&](const Clause& other) {
      return other.is("uniform") && mentions(other.arguments, name);
    });
  };
  Tokens items = halves[0], step = construct.write("1");
  for (const Tokens& part : parts) {
    if (Tokens value = argumentOf("step", part);
        !value.empty() && !isa_and_nonnull<FunctionDecl>(construct.source.valueCalled(part[0])))
      step = value;
    else if (isOneOf(part, {"val", "ref", "uval"}) &&
             (parts.size() > 1 ||
              (construct.directive.startsWith("declare") && !is_uniform(part[0]))))
      items = isOneOf(part, {"val"}) ? items : construct.write("$0($1)", {part, items});
    else
      return;
  }
  clause.arguments = construct.write("$0 : $1", {items, step});
}

// `uses_allocators(memspace(m), traits(t): a)` was `uses_allocators(a(t))`. A region's memory
// spaces are all the same memory.
void respellAllocators(Clause& clause, const Writer& write) {
  ListClause list(clause);
  for (const Tokens& modifier : list.modifiers)
    if (Tokens traits = argumentOf("traits", modifier); !traits.empty())
      clause.arguments = write("$0($1)", {write.joined(list.items), traits});
}

void respellDoacross(Clause& clause, const Writer& write) {
  clause.name = write("depend")[0];
  if (!clause.arguments.empty() && wordOf(clause.arguments[0]) == "source")
    clause.arguments.resize(1);
}

// The index of the iteration before this one, from the increment of a `for` statement: `i - (2)`.
Tokens previousIndex(TokenSpan loop, const Writer& write) {
  if (loop.size() < 2 || loop[0].isNot(tok::kw_for)) return {};
  Tokens header = loop.slice(2, closingBracket(loop, 1) - 2);
  Tokens increment = splitAt(header, tok::semi).back();
  if (increment.size() < 2) return {};
  TokenSpan rest = TokenSpan(increment).drop_front(2);
  Token index = increment[0], change = increment[1];
  if (index.isNot(tok::identifier)) std::swap(index, change);
  if (change.is(tok::equal) && rest.size() > 2 && wordOf(rest[0]) == wordOf(index)) {
    change = rest[1];
    rest = rest.drop_front(2);
  }
  Tokens step = rest.empty() ? write("1") : Tokens(rest);
  if (change.isOneOf(tok::plusplus, tok::plusequal, tok::plus))
    return write("$0 - ($1)", {index, step});
  if (change.isOneOf(tok::minusminus, tok::minusequal, tok::minus))
    return write("$0 + ($1)", {index, step});
  return {};
}

// Replaces `omp_cur_iteration - 1` in the directives of a doacross loop.
void nameIterations(Construct& construct) {
  Tokens& loop = construct.statement();
  for (size_t at = 0; at + 2 < loop.size(); at++) {
    if (wordOf(loop[at]) != kIteration) continue;
    Tokens previous = previousIndex(loop, construct.write);
    if (previous.empty() || construct.write.spelling({loop[at + 1]}) != "-" ||
        construct.write.spelling({loop[at + 2]}) != "1")
      return construct.reject(loop[at],
                              "write this iteration with the loop's index, as in 'i - 1'");
    loop.insert(loop.erase(loop.begin() + at, loop.begin() + at + 3), previous.begin(),
                previous.end());
  }
}

}  // namespace

void acceptVersion52(Construct& construct) {
  Directive& directive = construct.directive;
  const Writer& write = construct.write;
  if (construct.version() != 51 && construct.version() != 52) return;
  for (Clause& clause : directive.clauses) {
    if (!clause.parentheses) continue;
    // Clang lacks this one under 5.2 too.
    if (clause.is("map")) putMapTypeLast(clause, construct);
    if (construct.version() == 52) continue;
    if (clause.is("enter")) clause.name = write("to")[0];
    if (clause.is("otherwise")) clause.name = write("default")[0];
    if (clause.is("linear")) respellLinear(clause, construct);
    if (clause.is("uses_allocators")) respellAllocators(clause, write);
    if (clause.is("doacross")) respellDoacross(clause, write);
    if (clause.is("ordered") && construct.canAddCode()) nameIterations(construct);
    if (clause.is("destroy") && directive.startsWith("depobj")) clause = {.name = clause.name};
  }
}

}  // namespace ferry::driver
