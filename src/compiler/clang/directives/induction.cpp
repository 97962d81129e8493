// Clang 22 lacks OpenMP 6.0's `induction` clause. With `+` it is `linear`, but for any type. So for
// both built-in operators a linear counter numbers the iterations, and each starts by working out
// the variable from that:
//
//   induction(step(s), *: x)     linear(k) lastprivate(x)    for (...) { x = x0 * s^k; BODY }
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

using namespace clang;

// Where the body of the innermost loop starts, if the loops are nested perfectly; otherwise 0.
size_t startOfBody(TokenSpan statement, unsigned loops) {
  size_t at = 0;
  for (unsigned level = 0; level < loops; level++) {
    while (level > 0 && at < statement.size() && statement[at].is(tok::l_brace)) at++;
    if (at + 1 >= statement.size() || statement[at].isNot(tok::kw_for)) return 0;
    at = closingBracket(statement, at + 1) + 1;
  }
  return at < statement.size() ? at : 0;
}

unsigned collapsedLoops(const Construct& construct) {
  unsigned loops = 1;
  for (const Clause& clause : construct.directive.clauses)
    if (clause.is("collapse") &&
        StringRef(construct.write.spelling(clause.arguments)).getAsInteger(0, loops))
      return 0;
  return loops;
}

// Returns the code that gives the clause's variables their values for iteration `counter`.
Tokens restate(Construct& construct, const Clause& clause, const Tokens& counter) {
  const Writer& write = construct.write;
  ListClause list(clause);
  Tokens step, code;
  std::string operation;
  for (const Tokens& modifier : list.modifiers) {
    if (modifier.size() > 3 && wordOf(modifier[0]) == "step")
      step = construct.declare("__auto_type", "step", TokenSpan(modifier).drop_front());
    else if (!llvm::is_contained({"strict", "relaxed"}, write.spelling(modifier)))
      operation = write.spelling(modifier);
  }
  if (step.empty() || (operation != "+" && operation != "*")) {
    construct.reject(clause.name,
                     "'induction' needs a step and the operator + or *; otherwise "
                     "compute the variable from the loop's index");
    return {};
  }
  construct.directive.add(write("firstprivate($0)", {step}));
  for (const Tokens& variable : list.items) {
    Tokens start = construct.declare("__auto_type", "start", variable);
    construct.directive.add(write("firstprivate($0) lastprivate($1)", {start, variable}));
    llvm::append_range(
        code,
        write(operation == "+" ? "($0) = $1 + $3 * $2;"
                               : "{ __typeof__($1) ferry_power = $2; ($0) = $1;"
                                 "  for (long ferry_rest = $3; ferry_rest > 0; ferry_rest /= 2) {"
                                 "    if (ferry_rest % 2) ($0) *= ferry_power;"
                                 "    if (ferry_rest > 1) ferry_power *= ferry_power; } }",
              {variable, start, step, counter}));
  }
  return code;
}

}  // namespace

void computeInductions(Construct& construct) {
  if (!construct.directive.has("induction") || !construct.directive.hasStatement()) return;
  const Writer& write = construct.write;
  Directive inductions(construct.directive.remove("induction"));
  // Clang's parser would never get past the clause.
  if (construct.version() < 60 || !construct.canAddCode())
    return construct.reject(inductions.clauses[0].name,
                            "'induction' needs -fopenmp-version=60, and cannot be in a variant");
  TokenSpan statement = construct.statement();
  size_t body = startOfBody(statement, collapsedLoops(construct));
  if (body == 0 || construct.directive.has("distribute") || construct.directive.has("taskloop"))
    return construct.reject(inductions.clauses[0].name,
                            "'induction' works on 'for' and 'simd' with perfectly nested loops; "
                            "compute the variable from the loop's index");
  Tokens counter = construct.declare("long", "iteration", write("0"));
  construct.directive.add(write("linear($0)", {counter}));
  Tokens values;
  for (const Clause& clause : inductions.clauses)
    llvm::append_range(values, restate(construct, clause, counter));
  // Braces that open before the body close after it, so one more at the end matches.
  construct.setStatement(
      write("$0 { $1 $2 }", {statement.take_front(body), values, statement.drop_front(body)}));
}

}  // namespace ferry::driver
