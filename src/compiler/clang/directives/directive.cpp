#include "compiler/clang/directives/directive.h"

#include <algorithm>

namespace ferry::driver {

using namespace clang;

Tokens Clause::tokens() const {
  Tokens all = {name};
  if (!parentheses) return all;
  all.push_back(parentheses->first);
  llvm::append_range(all, arguments);
  all.push_back(parentheses->second);
  return all;
}

ListClause::ListClause(const Clause& clause) {
  std::vector<Tokens> parts = splitAt(clause.arguments, tok::colon);
  if (parts.size() > 1) modifiers = splitAt(parts.front(), tok::comma);
  items =
      splitAt(TokenSpan(clause.arguments).drop_front(parts.size() > 1 ? parts[0].size() + 1 : 0),
              tok::comma);
}

Tokens ListClause::arguments(const Writer& write) const {
  if (modifiers.empty()) return write.joined(items);
  return write("$0 : $1", {write.joined(modifiers), write.joined(items)});
}

Directive::Directive(TokenSpan tokens) { add(tokens); }

// What is malformed comes out as it went in, for Clang to complain of.
void Directive::add(TokenSpan more) {
  for (size_t at = 0; at < more.size(); at++) {
    if (more[at].is(tok::comma) && !clauses.empty() && at + 1 < more.size()) continue;
    Clause& clause = clauses.emplace_back(Clause{.name = more[at]});
    if (at + 1 == more.size() || more[at + 1].isNot(tok::l_paren)) continue;
    size_t last = closingBracket(more, at + 1);
    if (last == more.size()) continue;
    clause.parentheses = {more[at + 1], more[last]};
    clause.arguments = more.slice(at + 2, last - at - 2);
    at = last;
  }
}

bool Directive::startsWith(StringRef words) const {
  std::string text;
  for (const Clause& clause : clauses) text += wordOf(clause.name).str() + ' ';
  std::ranges::replace(text, '_', ' ');
  return text.starts_with(words.str() + ' ');
}

bool Directive::has(StringRef word) const {
  return llvm::any_of(clauses, [&](const Clause& clause) { return clause.is(word); });
}

bool Directive::offloads() const {
  return startsWith("target") && !startsWith("target data") && hasStatement();
}

bool Directive::hasStatement() const {
  if (startsWith("ordered")) return !has("depend") && !has("doacross");
  for (StringRef alone :
       {"allocate",      "assumes",  "barrier",   "begin",        "cancel",       "cancellation",
        "declare",       "depobj",   "end",       "error",        "flush",        "groupprivate",
        "interop",       "nothing",  "requires",  "scan",         "target enter", "target exit",
        "target update", "taskwait", "taskyield", "threadprivate"})
    if (startsWith(alone)) return false;
  if (!startsWith("metadirective")) return !clauses.empty();
  return llvm::any_of(clauses, [](const Clause& clause) {
    std::vector<Tokens> parts = splitAt(clause.arguments, tok::colon);
    return Directive(parts.back()).hasStatement();
  });
}

Tokens Directive::remove(StringRef word) {
  Tokens removed;
  for (const Clause& clause : clauses)
    if (clause.is(word)) llvm::append_range(removed, clause.tokens());
  llvm::erase_if(clauses, [&](const Clause& clause) { return clause.is(word); });
  return removed;
}

Tokens Directive::tokens() const {
  Tokens all;
  for (const Clause& clause : clauses) llvm::append_range(all, clause.tokens());
  return all;
}

}  // namespace ferry::driver
