// A variable that `target parallel` or `target teams` maps is shared there, and so in a task
// inside. Flang gives the task a copy instead, unless the construct says so:
//
//   !$omp target parallel map(x)     -->     !$omp target parallel map(x) shared(x)
#include "compiler/flang/tree/directives/clauses.h"
#include "compiler/flang/tree/directives/directives.h"
#include "compiler/flang/tree/loops/nests.h"

namespace ferry::flang {
namespace {

bool makesTasks(Statement& statement) {
  bool found = false;
  visit(statement, {.directive = [&](Specification& inner) {
          found |= hasLeaf(inner, Directive::OMPD_task) || hasLeaf(inner, Directive::OMPD_taskloop);
        }});
  return found;
}

bool hasOwnSharing(Statement& statement, const parser::Name& variable) {
  if (auto* construct = constructIn<LoopConstruct>(statement))
    for (const DoLoop& loop : perfectNestOf(*construct))
      if (loop.index().source == variable.source) return true;
  return lists<Clause::Shared, Clause::Private, Clause::Firstprivate, Clause::Lastprivate,
               Clause::Linear, Clause::Reduction>(*directiveOf(statement), variable);
}

void share(Statement& statement) {
  Specification* directive = directiveOf(statement);
  if (!directive || !hasLeaf(*directive, Directive::OMPD_target) ||
      !(hasLeaf(*directive, Directive::OMPD_parallel) ||
        hasLeaf(*directive, Directive::OMPD_teams)) ||
      !makesTasks(statement))
    return;
  for (Clause& clause : clausesOf(*directive))
    if (auto* map = std::get_if<Clause::Map>(&clause.u))
      for (parser::OmpObject& item : std::get<parser::OmpObjectList>(map->v.t).v)
        if (const parser::Name* name = nameOf(item); name && !hasOwnSharing(statement, *name))
          clausesOf(*directive)
              .emplace_back(Clause::Shared(listOf<parser::OmpObject>(make::item(*name))));
}

}  // namespace

void shareMappedVariables(Tree& tree) { forEachStatement(tree, share); }

}  // namespace ferry::flang
