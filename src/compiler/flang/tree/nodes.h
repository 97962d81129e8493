// Copies of parse-tree nodes, and new ones.
//
// A node may be copied or moved anywhere, since layout.cpp gives each its own place in the end. A
// new statement takes `at`, the text of what it stands for, which is where messages will point.
#pragma once

#include <vector>

#include "compiler/flang/tree/tree.h"

namespace ferry::flang {

using Fortran::common::Indirection;
using parser::Block;
using parser::CharBlock;
using parser::Expr;
using Statement = parser::ExecutionPartConstruct;

// Deep. copy.cpp lists the kinds of node.
template <typename Node>
Node copy(const Node& node);

// Nodes cannot be copied out of a list in braces.
template <typename Node, typename... Nodes>
std::list<Node> listOf(Nodes... nodes) {
  std::list<Node> list;
  (list.emplace_back(std::move(nodes)), ...);
  return list;
}

// The expression inside wrappers such as ScalarIntExpr, and the reverse.
template <typename Wrapper>
auto& unwrap(Wrapper& wrapper) {
  if constexpr (std::is_same_v<std::remove_const_t<Wrapper>, Expr>)
    return wrapper;
  else if constexpr (requires { wrapper.thing; })
    return unwrap(wrapper.thing);
  else if constexpr (requires { wrapper.v; })
    return unwrap(wrapper.v);
  else
    return unwrap(wrapper.value());
}

template <typename Wrapper>
Wrapper wrap(Expr expression) {
  if constexpr (requires { &Wrapper::thing; })
    return Wrapper(wrap<decltype(Wrapper::thing)>(std::move(expression)));
  else
    return Wrapper(std::move(expression));
}

// Null unless the expression is a bare name.
const parser::Name* nameOf(const Expr& expression);

// Null unless the statement is of that kind, such as parser::AssignmentStmt.
template <typename Action>
Action* actionIn(Statement& statement) {
  auto* executable = std::get_if<parser::ExecutableConstruct>(&statement.u);
  using Simple = parser::Statement<parser::ActionStmt>;
  auto* simple = executable ? std::get_if<Simple>(&executable->u) : nullptr;
  auto* action = simple ? std::get_if<Indirection<Action>>(&simple->statement.u) : nullptr;
  return action ? &action->value() : nullptr;
}

// The same for one such as parser::DoConstruct.
template <typename Construct>
Construct* fortranConstructIn(Statement& statement) {
  auto* executable = std::get_if<parser::ExecutableConstruct>(&statement.u);
  auto* construct = executable ? std::get_if<Indirection<Construct>>(&executable->u) : nullptr;
  return construct ? &construct->value() : nullptr;
}

namespace make {

// In lower case.
parser::Name name(std::string_view spelling);
// Unlike any that a program can spell, and any other from here.
parser::Name uniqueName(std::string_view hint);

parser::Designator designator(const parser::Name& name);
parser::OmpObject item(const parser::Name& name);

Expr variable(const parser::Name& name);
// Of the default kind if `kind` is 0.
Expr integer(int64_t number, unsigned kind = 0);
Expr logical(bool value);
Expr parentheses(Expr inner);
Expr negation(Expr condition);
// The operator is one such as Expr::Add.
template <typename Operator>
Expr binary(Expr left, Expr right) {
  return Expr(Operator(std::move(left), std::move(right)));
}
// A function's result, or an array's element.
Expr reference(const parser::Name& function, std::list<Expr> arguments);
template <typename... Exprs>
Expr function(std::string_view spelling, Exprs... arguments) {
  return reference(name(spelling), listOf<Expr>(std::move(arguments)...));
}

Statement action(CharBlock at, parser::ActionStmt action);
// `variable` must be a designator or a reference.
Statement assignment(CharBlock at, Expr variable, Expr value);
Statement call(CharBlock at, const parser::Name& subroutine, std::list<Expr> arguments);
Statement ifThen(CharBlock at, Expr condition, Block then, Block otherwise = {});
Statement loop(CharBlock at, const parser::Name& index, Expr first, Expr last,
               std::optional<Expr> step, Block body);
parser::Association association(const parser::Name& name, Expr selector);
Statement associate(CharBlock at, std::list<parser::Association> associations, Block body);

// Of the default kind if none is given.
parser::DeclarationTypeSpec integerType(std::optional<Expr> kind = {});
parser::DeclarationTypeSpec logicalType();
parser::DeclarationConstruct declaration(CharBlock at, parser::DeclarationTypeSpec type,
                                         const parser::Name& name);
Statement block(CharBlock at, std::list<parser::DeclarationConstruct> declarations, Block body);
// `use module, only: local => original`, added to a statement from block().
void use(Statement& block, std::string_view module, const parser::Name& local,
         std::string_view original);

Specification directive(CharBlock at, Directive name, std::list<Clause> clauses = {});
// A block, loop or atomic construct, as the directive asks. One that stands alone has no body.
Statement construct(Specification directive, Block body = {});

}  // namespace make
}  // namespace ferry::flang
