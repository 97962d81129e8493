// A variable that `target parallel` or `target teams` maps is shared there, and so in a task
// inside. Flang gives the task a copy instead, unless the construct says so:
//
//   !$omp target parallel map(x)     -->     !$omp target parallel map(x) shared(x)
//
// It also refuses `target map(x)` if a construct around it has made x private, taking that clause
// for the region's own. There the region gets `associate (x => x)` around it.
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

void renamePrivates(Statement& statement, Specification& around) {
  Specification* directive = directiveOf(statement);
  if (!directive || directive->DirId() != Directive::OMPD_target) return;
  std::list<parser::Association> names;
  std::set<CharBlock> seen;
  for (Clause& clause : clausesOf(*directive))
    if (auto* map = std::get_if<Clause::Map>(&clause.u))
      for (parser::OmpObject& item : std::get<parser::OmpObjectList>(map->v.t).v)
        if (const parser::Name* name = nameOf(item);
            name && lists<Clause::Private, Clause::Firstprivate>(around, *name) &&
            seen.insert(name->source).second)
          names.push_back(make::association(*name, make::variable(*name)));
  CharBlock at = directive->source;
  if (!names.empty())
    statement = make::associate(at, std::move(names), listOf<Statement>(std::move(statement)));
}

void renamePrivatesInside(Statement& statement) {
  Specification* around = anyDirectiveOf(statement);
  if (!around || !hasClause<Clause::Private, Clause::Firstprivate>(*around)) return;
  visit(statement, {.block = [&](Block& block) {
          for (Statement& inner : block) renamePrivates(inner, *around);
        }});
}

}  // namespace

void shareMappedVariables(Tree& tree) {
  forEachStatement(tree, share);
  forEachStatement(tree, renamePrivatesInside);
}

}  // namespace ferry::flang
