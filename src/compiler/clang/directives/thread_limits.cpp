// The host launches a region with the `thread_limit` of the `teams` that it finds inside. If that
// is a metadirective's variant, a device may choose another, and then runs with more threads than
// the `target` allows. So the variant's limit becomes the smaller of the two.
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {

using namespace clang;

void boundVariantThreads(Construct& construct) {
  Directive& directive = construct.directive;
  auto own = llvm::find_if(directive.clauses,
                           [](const Clause& clause) { return clause.is("thread_limit"); });
  if (own == directive.clauses.end() || !directive.offloads() || directive.has("teams") ||
      !construct.canAddCode())
    return;
  Tokens& statement = construct.statement();
  size_t at = 0;
  while (at < statement.size() && statement[at].isOneOf(tok::l_brace, tok::annot_pragma_openmp))
    at++;
  if (at == statement.size() || wordOf(statement[at]) != "metadirective") return;

  size_t clauses = at + 1;
  Tokens limit;
  for (; at + 1 < statement.size() && statement[at].isNot(tok::annot_pragma_openmp_end); at++) {
    size_t end = closingBracket(statement, at + 1);
    if (wordOf(statement[at]) != "thread_limit" || end == statement.size()) continue;
    if (limit.empty())
      own->arguments = limit = construct.declare("const int", "limit", own->arguments);
    TokenSpan all = statement;
    statement = construct.write(
        "$0 (__builtin_elementwise_min((int)$1, $2)) $3",
        {all.take_front(at + 1), all.slice(at + 1, end - at), limit, all.drop_front(end + 1)});
  }
  if (limit.empty()) return;
  directive.add(construct.write("firstprivate($0)", {limit}));
  // As in metadirective.cpp, the host and a device must take the variable in at the same point.
  TokenSpan all = statement;
  statement = construct.write("$0 when(user = {condition(((void)$1, 0))} : nothing) $2",
                              {all.take_front(clauses), limit, all.drop_front(clauses)});
}

}  // namespace ferry::driver
