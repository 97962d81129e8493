// OpenMP 5.2 respelled some clauses, and under 5.1, the default, Flang refuses the new spellings or
// warns of them. Each becomes the old one that means the same.
#include "compiler/flang/tree/directives/directives.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

// The map type may stand anywhere among the modifiers, or be left out.
void putMapTypeLast(parser::OmpMapClause& map, Directive directive) {
  using Type = parser::OmpMapType;
  auto& modifiers = std::get<0>(map.t);
  auto is_type = [](const auto& modifier) { return std::holds_alternative<Type>(modifier.u); };
  if (findModifier<Type>(modifiers))
    return modifiers->splice(modifiers->end(), *modifiers, llvm::find_if(*modifiers, is_type));
  // Flang parses `delete` as a modifier, and makes it the type later.
  if (findModifier<parser::OmpDeleteModifier>(modifiers)) return;
  bool enters = directive == Directive::OMPD_target_enter_data;
  if (!enters && directive != Directive::OMPD_target_exit_data) return;
  if (!modifiers) modifiers = std::list<parser::OmpMapClause::Modifier>();
  modifiers->emplace_back(Type(enters ? Type::Value::To : Type::Value::From));
}

void respellStep(parser::OmpLinearClause& linear) {
  if (auto& modifiers = std::get<1>(linear.t))
    for (parser::OmpLinearClause::Modifier& modifier : *modifiers)
      if (auto* step = std::get_if<parser::OmpStepComplexModifier>(&modifier.u))
        modifier.u = parser::OmpStepSimpleModifier(std::move(step->v));
}

// Flang lacks this one under 5.2 too.
void respellMaps(Specification& directive) {
  for (Clause& clause : clausesOf(directive))
    if (auto* map = std::get_if<Clause::Map>(&clause.u)) putMapTypeLast(map->v, directive.DirId());
}

void respell(Specification& directive) {
  for (Clause& clause : clausesOf(directive)) {
    if (auto* linear = std::get_if<Clause::Linear>(&clause.u)) respellStep(linear->v);
    if (auto* enter = std::get_if<Clause::Enter>(&clause.u); enter && !std::get<0>(enter->v.t))
      clause.u = Clause::To(parser::OmpToClause(
          std::optional<std::list<parser::OmpToClause::Modifier>>(),
          std::move(std::get<parser::OmpObjectList>(enter->v.t)), /*CommaSeparated=*/true));
    if (auto* destroy = std::get_if<Clause::Destroy>(&clause.u);
        destroy && directive.DirId() == Directive::OMPD_depobj)
      destroy->v.reset();
  }
}

}  // namespace

void acceptVersion52(Tree& tree, unsigned openmp_version) {
  if (openmp_version == 51 || openmp_version == 52) visit(tree.program, {.directive = respellMaps});
  if (openmp_version == 51) visit(tree.program, {.directive = respell});
}

}  // namespace ferry::flang
