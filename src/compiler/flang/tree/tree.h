// A source's parse tree, and the ways to find things in it.
#pragma once

#include <flang/Parser/parse-tree.h>

#include <functional>

#include "compiler/flang/facts.h"

namespace ferry::flang {

namespace parser = Fortran::parser;
using Directive = llvm::omp::Directive;
using Clause = parser::OmpClause;
using Specification = parser::OmpDirectiveSpecification;

struct Tree {
  parser::Program& program;
  const parser::AllCookedSources& sources;
  Facts& facts;

  SourceLocation locate(parser::CharBlock text) const;
};

// Each visits what is inside a node before the node, and may change the node that it is given.
struct Visitors {
  std::function<void(parser::Block&)> block;
  std::function<void(parser::SpecificationPart&)> declarations;
  std::function<void(Specification&)> directive;  // `end` directives too
  std::function<void(parser::Expr&)> expression;
  std::function<void(parser::Name&)> name;
  std::function<void(parser::Call&)> call;
  std::function<void(parser::Label&, bool is_definition)> label;
};
void visit(parser::Program& program, const Visitors& visitors);
// The block itself comes last.
void visit(parser::Block& block, const Visitors& visitors);
void visit(parser::ExecutionPartConstruct& statement, const Visitors& visitors);
void visit(Clause& clause, const Visitors& visitors);
void visit(parser::Expr& expression, const Visitors& visitors);

// Null unless the statement is an OpenMP construct of that kind.
template <typename Construct>
Construct* constructIn(parser::ExecutionPartConstruct& statement) {
  auto* executable = std::get_if<parser::ExecutableConstruct>(&statement.u);
  using Wrapped = Fortran::common::Indirection<parser::OpenMPConstruct>;
  auto* openmp = executable ? std::get_if<Wrapped>(&executable->u) : nullptr;
  return openmp ? std::get_if<Construct>(&openmp->value().u) : nullptr;
}

// The directive of a block, loop or simple stand-alone construct; null for any other statement.
Specification* directiveOf(parser::ExecutionPartConstruct& statement);

// Whether the directive is `leaf`, or is combined from it and others.
bool hasLeaf(const Specification& directive, Directive leaf);
// `target`, alone or combined, or a directive that moves data.
bool usesDevice(const Specification& directive);
void rename(Specification& directive, Directive name);

std::list<Clause>& clausesOf(Specification& directive);

template <typename Kind>
void removeClauses(Specification& directive) {
  clausesOf(directive).remove_if(
      [](const Clause& clause) { return std::holds_alternative<Kind>(clause.u); });
}

// Null if the clause has no modifier of that kind.
template <typename Kind, typename Modifiers>
const Kind* findModifier(const std::optional<Modifiers>& modifiers) {
  if (modifiers)
    for (const auto& modifier : *modifiers)
      if (const auto* found = std::get_if<Kind>(&modifier.u)) return found;
  return nullptr;
}

// Null unless the list item is a variable's bare name.
const parser::Name* nameOf(const parser::OmpObject& item);

}  // namespace ferry::flang
