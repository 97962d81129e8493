// Flang cannot lower the dependences of an `ordered(n)` loop. They all point to earlier iterations,
// so running the nest in order keeps them: it becomes the one iteration of a new loop.
//
//   !$omp do ordered(2)                     !$omp do private(i, j)
//   NEST with `ordered doacross`      ->    do once = 1, 1;  NEST without;  end do
#include "compiler/flang/tree/directives/clauses.h"
#include "compiler/flang/tree/loops/nests.h"
#include "compiler/flang/tree/rewrites.h"

namespace ferry::flang {
namespace {

bool isDependence(Statement& statement) {
  Specification* directive = directiveOf(statement);
  return directive && directive->DirId() == Directive::OMPD_ordered &&
         hasClause<Clause::Doacross, Clause::Depend>(*directive);
}

void runInOrder(Statement& statement) {
  auto* construct = constructIn<LoopConstruct>(statement);
  if (!construct) return;
  Specification& directive = directiveOf(*construct);
  auto* ordered = findClause<Clause::Ordered>(directive);
  if (!ordered || !ordered->v) return;

  // For the walk below, which follows `collapse`.
  removeClauses<Clause::Collapse>(directive);
  clausesOf(directive).emplace_back(Clause::Collapse(std::move(*ordered->v)));
  for (const DoLoop& loop : perfectNestOf(*construct)) addPrivate(directive, loop.index());
  removeClauses<Clause::Collapse>(directive);
  removeClauses<Clause::Ordered>(directive);

  CharBlock at = directive.source;
  parser::Name once = make::uniqueName("once");
  Block& nest = std::get<Block>(construct->t);
  visit(nest, {.block = [](Block& block) { block.remove_if(isDependence); }});
  nest = listOf<Statement>(
      make::loop(at, once, make::integer(1), make::integer(1), std::nullopt, std::move(nest)));
  statement = make::block(
      at, listOf<parser::DeclarationConstruct>(make::declaration(at, make::integerType(), once)),
      listOf<Statement>(std::move(statement)));
}

}  // namespace

void orderDoacrossLoops(Tree& tree) { forEachStatement(tree, runInOrder); }

}  // namespace ferry::flang
