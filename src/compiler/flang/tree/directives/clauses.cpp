#include "compiler/flang/tree/directives/clauses.h"

namespace ferry::flang {

std::list<Clause> takeClauses(Specification& directive,
                              const std::function<bool(Clause&)>& wanted) {
  std::list<Clause> taken, &clauses = clausesOf(directive);
  for (auto next = clauses.begin(); next != clauses.end();)
    if (auto clause = next++; wanted(*clause)) taken.splice(taken.end(), clauses, clause);
  return taken;
}

Specification* anyDirectiveOf(Statement& statement) {
  auto* construct = fortranConstructIn<parser::OpenMPConstruct>(statement);
  if (!construct) return nullptr;
  return Fortran::common::visit(
      []<typename Kind>(Kind& node) -> Specification* {
        if constexpr (std::is_same_v<Kind, parser::OpenMPStandaloneConstruct>)
          return Fortran::common::visit([](auto& alone) { return &alone.v; }, node.u);
        else if constexpr (requires { node.BeginDir(); })
          return &std::get<0>(node.t);
        else
          return nullptr;
      },
      construct->u);
}

void removeNowait(Statement& statement) {
  removeClauses<Clause::Nowait>(*anyDirectiveOf(statement));
  auto from_end = [](auto* construct) {
    if (construct && construct->EndDir()) removeClauses<Clause::Nowait>(*std::get<2>(construct->t));
  };
  from_end(constructIn<parser::OmpBlockConstruct>(statement));
  from_end(constructIn<parser::OpenMPLoopConstruct>(statement));
}

Expr* deviceConditionOf(Specification& directive) {
  for (Clause& clause : clausesOf(directive))
    if (auto* test = std::get_if<Clause::If>(&clause.u)) {
      const auto* leaf = findModifier<parser::OmpDirectiveNameModifier>(std::get<0>(test->v.t));
      if (!leaf || leaf->v == llvm::omp::getLeafConstructsOrSelf(directive.DirId()).front())
        return &unwrap(std::get<1>(test->v.t));
    }
  return nullptr;
}

parser::Name rootOf(const parser::OmpObject& item) {
  std::optional<parser::Name> first;
  Expr expression = expressionOf(item);
  visit(expression, {.name = [&](parser::Name& name) { first = first.value_or(name); }});
  return *first;
}

Expr expressionOf(const parser::OmpObject& item) {
  const auto* designator = std::get_if<parser::Designator>(&item.u);
  if (!designator) fail("a common block is not allowed in this clause; name its variables");
  Expr expression(copy(*designator));
  expression.source = designator->source;
  return expression;
}

const parser::OmpObject* argumentOf(const Specification& directive) {
  const auto& arguments = directive.Arguments().v;
  const auto* place =
      arguments.empty() ? nullptr : std::get_if<parser::OmpLocator>(&arguments.front().u);
  return place ? std::get_if<parser::OmpObject>(&place->u) : nullptr;
}

namespace make {

Expr string(std::string text) {
  return {parser::LiteralConstant(
      parser::CharLiteralConstant(std::optional<parser::KindParam>(), std::move(text)))};
}

Statement sequence(CharBlock at, Block statements) {
  if (statements.empty()) return action(at, parser::ContinueStmt());
  if (statements.size() == 1) return std::move(statements.front());
  return block(at, {}, std::move(statements));
}

Clause ifClause(Expr condition) {
  using Modifiers = std::optional<std::list<parser::OmpIfClause::Modifier>>;
  return {Clause::If(
      parser::OmpIfClause(Modifiers(), wrap<parser::ScalarLogicalExpr>(std::move(condition))))};
}

Clause mapClause(parser::OmpMapType::Value type, parser::OmpObjectList items, bool always) {
  std::list<parser::OmpMapClause::Modifier> modifiers;
  if (always)
    modifiers.emplace_back(parser::OmpMapTypeModifier(parser::OmpMapTypeModifier::Value::Always));
  modifiers.emplace_back(parser::OmpMapType(parser::OmpMapType::Value{type}));
  return {Clause::Map(
      parser::OmpMapClause(std::optional(std::move(modifiers)), std::move(items), true))};
}

}  // namespace make
}  // namespace ferry::flang
