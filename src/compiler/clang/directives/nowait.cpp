// Clang 22 takes `nowait(condition)` for `nowait`. The directive keeps its `nowait`, and the wait
// that it leaves out follows it, for when the condition is false:
//
//   #pragma omp target nowait depend(out: token)
//   if (!condition) { #pragma omp taskwait depend(in: token) }
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {

void obeyNowaitCondition(Construct& construct) {
  Directive& directive = construct.directive;
  const Writer& write = construct.write;
  auto nowait = llvm::find_if(directive.clauses, [](const Clause& clause) {
    return clause.is("nowait") && !clause.arguments.empty();
  });
  if (nowait == directive.clauses.end() || construct.version() < 60) return;
  Tokens condition = nowait->arguments;
  directive.clauses.erase(nowait);
  bool is_task = directive.startsWith("target");
  bool shares_work = llvm::any_of(std::array{"for", "sections", "single", "scope"},
                                  [&](const char* word) { return directive.startsWith(word); });
  // To wait is right whatever the condition is, and only takes longer.
  if (!construct.canAddCode() || (!is_task && !shares_work)) return;

  directive.add(write("nowait"));
  Tokens waits = construct.declare("int", "waits", write("!($0)", {condition}));
  if (shares_work) return construct.surround({}, write("if ($0) { @barrier@ }", {waits}));
  // The iterator leaves a deferred region without the dependence, so that several can overlap.
  directive.add(write("depend(iterator(ferry_once = 0 : $0), out : (&$0)[ferry_once])", {waits}));
  construct.surround({}, write("if ($0) { @taskwait depend(in : $0)@ }", {waits}));
}

}  // namespace ferry::driver
