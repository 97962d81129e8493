// Flang's nodes can only be moved. Most say how they are made up, so one function copies them all.
#include "compiler/flang/tree/nodes.h"

namespace ferry::flang {
namespace {

using namespace parser;

template <typename Node>
Node clone(const Node& node);

template <typename Node>
std::list<Node> parts(const std::list<Node>& list) {
  std::list<Node> result;
  for (const Node& node : list) result.push_back(clone(node));
  return result;
}

template <typename Node>
std::optional<Node> parts(const std::optional<Node>& node) {
  if (!node) return std::nullopt;
  return std::optional<Node>(std::in_place, clone(*node));
}

template <typename... Nodes>
std::tuple<Nodes...> parts(const std::tuple<Nodes...>& tuple) {
  return std::apply([](const Nodes&... nodes) { return std::tuple<Nodes...>(clone(nodes)...); },
                    tuple);
}

template <typename... Nodes>
std::variant<Nodes...> parts(const std::variant<Nodes...>& variant) {
  return Fortran::common::visit(
      []<typename Node>(const Node& node) {
        return std::variant<Nodes...>(std::in_place_type<Node>, clone(node));
      },
      variant);
}

template <typename Node>
Indirection<Node> parts(const Indirection<Node>& node) {
  return clone(node.value());
}

template <typename Node>
UnlabeledStatement<Node> parts(const UnlabeledStatement<Node>& node) {
  return UnlabeledStatement<Node>(clone(node.statement));
}

template <typename Node>
parser::Statement<Node> parts(const parser::Statement<Node>& node) {
  return {std::optional<long>(node.label), clone(node.statement)};
}

template <typename Index, typename Bound>
LoopBounds<Index, Bound> parts(const LoopBounds<Index, Bound>& node) {
  return {clone(node.name), clone(node.lower), clone(node.upper), clone(node.step)};
}

// These have members with names of their own.
template <typename Node>
Node members(const Node& node) {
  if constexpr (std::is_same_v<Node, RealLiteralConstant>) {
    RealLiteralConstant::Real digits;
    digits.source = node.real.source;
    return {std::move(digits), clone(node.kind)};
  } else if constexpr (std::is_same_v<Node, StructureComponent>) {
    return {clone(node.base), clone(node.component)};
  } else if constexpr (std::is_same_v<Node, ArrayElement>) {
    return {clone(node.base), clone(node.subscripts)};
  } else if constexpr (std::is_same_v<Node, CoindexedNamedObject>) {
    return {clone(node.base), clone(node.imageSelector)};
  } else if constexpr (std::is_same_v<Node, ReadStmt> || std::is_same_v<Node, WriteStmt>) {
    return {clone(node.iounit), clone(node.format), clone(node.controls), clone(node.items)};
  } else if constexpr (std::is_same_v<Node, CallStmt>) {
    return Node(clone(std::get<0>(node.call.t)), clone(node.chevrons),
                clone(std::get<1>(node.call.t)));
  } else if constexpr (std::is_same_v<Node, UseStmt>) {
    return std::visit(
        [&](const auto& names) {
          return Node(clone(node.nature), clone(node.moduleName), clone(names));
        },
        node.u);
  } else if constexpr (std::is_same_v<Node, Suffix>) {
    Suffix suffix(Name{}, clone(node.binding));
    suffix.resultName = node.resultName;
    return suffix;
  } else if constexpr (std::is_same_v<Node, TypeBoundProcedureStmt::WithoutInterface>) {
    return {clone(node.attributes), clone(node.declarations)};
  } else if constexpr (std::is_same_v<Node, TypeBoundProcedureStmt::WithInterface>) {
    return {clone(node.interfaceName), clone(node.attributes), clone(node.bindingNames)};
  } else {
    internalError("a part of the parse tree cannot be copied");
  }
}

template <typename Node>
Node withoutSource(const Node& node) {
  if constexpr (requires { parts(node); })
    return parts(node);
  else if constexpr (std::is_copy_constructible_v<Node>)
    return node;
  else if constexpr (UnionTrait<Node>)
    return Node(clone(node.u));
  else if constexpr (TupleTrait<Node>)
    return Node(clone(node.t));
  else if constexpr (WrapperTrait<Node>)
    return Node(clone(node.v));
  else if constexpr (ConstraintTrait<Node>)
    return Node(clone(node.thing));
  else
    return members(node);
}

template <typename Node>
Node clone(const Node& node) {
  // The copy can use the original's format.
  if constexpr (std::is_same_v<Node, ExecutionPartConstruct>)
    if (auto* format = std::get_if<parser::Statement<Indirection<FormatStmt>>>(&node.u))
      return make::action(format->source, ContinueStmt());
  Node result = withoutSource(node);
  if constexpr (requires { node.source; }) result.source = node.source;
  return result;
}

}  // namespace

template <typename Node>
Node copy(const Node& node) {
  return clone(node);
}

template Block copy(const Block&);
template Clause copy(const Clause&);
template Expr copy(const Expr&);
template Specification copy(const Specification&);
template parser::DeclarationTypeSpec copy(const parser::DeclarationTypeSpec&);
template parser::Designator copy(const parser::Designator&);
template parser::ExecutionPartConstruct copy(const parser::ExecutionPartConstruct&);
template parser::OmpObject copy(const parser::OmpObject&);
template parser::OmpObjectList copy(const parser::OmpObjectList&);
template parser::Variable copy(const parser::Variable&);
template std::list<Clause> copy(const std::list<Clause>&);

}  // namespace ferry::flang
