// The DO loops of an OpenMP loop construct, and the variables in its clauses.
#pragma once

#include <optional>

#include "compiler/flang/tree/nodes.h"

namespace ferry::flang {

using LoopConstruct = parser::OpenMPLoopConstruct;

void forEachLoopConstruct(Tree& tree, const std::function<void(LoopConstruct&)>& change);
inline Specification& directiveOf(LoopConstruct& construct) {
  return std::get<parser::OmpBeginLoopDirective>(construct.t);
}
// Its `end` directive too.
void rename(LoopConstruct& construct, Directive name);

// For the first or last statement of a loop that ends at a label.
template <typename Kind>
Kind* looseStatementIn(Statement& statement) {
  auto* executable = std::get_if<parser::ExecutableConstruct>(&statement.u);
  using Loose = parser::Statement<Indirection<Kind>>;
  auto* found = executable ? std::get_if<Loose>(&executable->u) : nullptr;
  return found ? &found->statement.value() : nullptr;
}

struct DoLoop {
  parser::LoopControl::Bounds* bounds;
  Block* block;           // a loop that ends at a label has no block of its own
  Block::iterator start;  // of its body

  const parser::Name& index() const { return bounds->name.thing; }
  Expr& first() const { return unwrap(bounds->lower); }
  Expr& last() const { return unwrap(bounds->upper); }
  Expr* step() const { return bounds->step ? &unwrap(*bounds->step) : nullptr; }
  bool dependsOn(const DoLoop& outer) const;
  void prepend(Statement statement) const { block->insert(start, std::move(statement)); }
};

// The loops that the directive collapses, as far as each holds nothing but the next.
std::vector<DoLoop> perfectNestOf(LoopConstruct& construct);
bool isRectangular(const std::vector<DoLoop>& nest);
// None if a `collapse` has anything but a literal.
std::optional<size_t> collapseOf(Specification& directive);

// Of an integer literal, with or without a sign.
std::optional<int64_t> literalOf(const Expr& expression);

template <typename Node>
bool mentions(Node& node, const parser::Name& name) {
  bool found = false;
  visit(node, {.name = [&](parser::Name& other) { found |= other.source == name.source; }});
  return found;
}

template <typename... Kinds>
bool hasClause(Specification& directive) {
  return llvm::any_of(clausesOf(directive), [](Clause& clause) {
    return (std::holds_alternative<Kinds>(clause.u) || ...);
  });
}

// Those that a clause lists, whole or in part.
std::vector<parser::Name> variablesIn(Clause& clause);

template <typename... Kinds>
bool lists(Specification& directive, const parser::Name& variable) {
  for (Clause& clause : clausesOf(directive))
    if ((std::holds_alternative<Kinds>(clause.u) || ...))
      for (const parser::Name& name : variablesIn(clause))
        if (name.source == variable.source) return true;
  return false;
}

// Unless it is private already.
void addPrivate(Specification& directive, const parser::Name& variable);
// If the directive has that clause.
void addShared(Specification& directive, const parser::Name& variable);
// As OpenMP does for a result of a combined `target` construct, unless it has a clause for it.
void mapResult(Specification& directive, const parser::Name& variable);

}  // namespace ferry::flang
