// Flang's `linear` is wrong on a device, wherever `simd` is combined with another construct, and
// inside one that makes variables private. The clause becomes marks in the body, from which
// fir/loops/linear.cpp computes the variable: see ../../loop_marks.h.
#include "compiler/flang/loop_marks.h"
#include "compiler/flang/tree/loops/nests.h"
#include "compiler/flang/tree/rewrites.h"

namespace ferry::flang {
namespace {

Expr stepOf(const parser::OmpLinearClause& clause) {
  const auto& modifiers = std::get<1>(clause.t);
  if (const auto* step = findModifier<parser::OmpStepSimpleModifier>(modifiers))
    return copy(unwrap(step->v));
  const auto* step = findModifier<parser::OmpStepComplexModifier>(modifiers);
  return step ? copy(unwrap(step->v)) : make::integer(1);
}

void markLoop(LoopConstruct& construct, const Tree& tree) {
  Specification& directive = directiveOf(construct);
  if (!hasClause<Clause::Linear>(directive) ||
      !(hasLeaf(directive, Directive::OMPD_do) || hasLeaf(directive, Directive::OMPD_simd)))
    return;
  SourceLocation where = tree.locate(directive.source);
  if (hasLeaf(directive, Directive::OMPD_distribute))
    failAt(where, "only the loop's index can be linear with 'distribute'; compute others from it");
  std::vector<DoLoop> nest = perfectNestOf(construct);
  if (nest.empty()) return;
  if (auto wanted = collapseOf(directive);
      wanted && (nest.size() < *wanted || !isRectangular(nest)))
    failAt(where,
           "'linear' needs a rectangular nest with no code between its loops; compute the "
           "variable from their indices");

  std::list<parser::Association> marks;
  for (Clause& clause : clausesOf(directive)) {
    auto* linear = std::get_if<Clause::Linear>(&clause.u);
    if (!linear) continue;
    for (const parser::Name& variable : variablesIn(clause)) {
      marks.push_back(
          make::association(make::uniqueName(kLinearStep), make::parentheses(stepOf(linear->v))));
      marks.push_back(
          make::association(make::uniqueName(kLinearVariable), make::variable(variable)));
      mapResult(directive, variable);
      addShared(directive, variable);
    }
  }
  removeClauses<Clause::Linear>(directive);
  nest.back().prepend(make::associate(directive.source, std::move(marks), {}));
}

}  // namespace

void markLinearVariables(Tree& tree) {
  forEachLoopConstruct(tree, [&](LoopConstruct& construct) { markLoop(construct, tree); });
}

}  // namespace ferry::flang
