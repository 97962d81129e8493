// Flang cannot lower a `-` reduction. OpenMP adds its partial results, so it is a `+` one.
#include "compiler/flang/tree/rewrites.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

template <typename Kind>
void addInstead(Clause& clause) {
  using Operator = parser::DefinedOperator::IntrinsicOperator;
  auto* reduction = std::get_if<Kind>(&clause.u);
  if (!reduction || !std::get<0>(reduction->v.t)) return;
  for (auto& modifier : *std::get<0>(reduction->v.t)) {
    auto* identifier = std::get_if<parser::OmpReductionIdentifier>(&modifier.u);
    auto* defined = identifier ? std::get_if<parser::DefinedOperator>(&identifier->u) : nullptr;
    auto* sign = defined ? std::get_if<Operator>(&defined->u) : nullptr;
    if (sign && *sign == Operator::Subtract) *sign = Operator::Add;
  }
}

}  // namespace

void respellMinusReductions(Tree& tree) {
  visit(tree.program, {.directive = [](Specification& directive) {
          if (directive.Clauses().v.empty()) return;
          for (Clause& clause : clausesOf(directive)) {
            addInstead<Clause::Reduction>(clause);
            addInstead<Clause::InReduction>(clause);
            addInstead<Clause::TaskReduction>(clause);
          }
        }});
}

}  // namespace ferry::flang
