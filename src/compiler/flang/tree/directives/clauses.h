// Small tools for the rewrites that take directives apart.
#pragma once

#include "compiler/flang/tree/scopes.h"

namespace ferry::flang {

// The first of that kind; null if there is none.
template <typename Kind>
Kind* findClause(Specification& directive) {
  for (Clause& clause : clausesOf(directive))
    if (auto* found = std::get_if<Kind>(&clause.u)) return found;
  return nullptr;
}

// Moves them out.
std::list<Clause> takeClauses(Specification& directive, const std::function<bool(Clause&)>& wanted);
template <typename Kind>
std::list<Clause> takeClauses(Specification& directive) {
  return takeClauses(directive,
                     [](Clause& clause) { return std::holds_alternative<Kind>(clause.u); });
}

// As directiveOf(), for every kind of construct that has clauses.
Specification* anyDirectiveOf(Statement& statement);
// The `end` directive may have the clause too.
void removeNowait(Statement& statement);
// Null unless a clause `if` applies to the `target` or data directive.
Expr* deviceConditionOf(Specification& directive);

// The variable that a list item is a part of.
parser::Name rootOf(const parser::OmpObject& item);
Expr expressionOf(const parser::OmpObject& item);
// The first of those in parentheses after a directive's name; null if it is no list item.
const parser::OmpObject* argumentOf(const Specification& directive);

namespace make {

template <typename Node>
parser::Statement<Node> statement(CharBlock at, Node node) {
  parser::Statement<Node> result(std::nullopt, std::move(node));
  result.source = at;
  return result;
}

template <typename Kind>
parser::DeclarationConstruct specification(CharBlock at, Kind node) {
  using Other = parser::OtherSpecificationStmt;
  if constexpr (std::is_same_v<Kind, parser::TypeDeclarationStmt>)
    return {parser::SpecificationConstruct(statement(at, Indirection(std::move(node))))};
  else
    return {parser::SpecificationConstruct(statement(at, Other(Indirection(std::move(node)))))};
}

Expr string(std::string text);
// One statement that runs them all.
Statement sequence(CharBlock at, Block statements);
Clause ifClause(Expr condition);
Clause mapClause(parser::OmpMapType::Value type, parser::OmpObjectList items, bool always = false);

}  // namespace make
}  // namespace ferry::flang
