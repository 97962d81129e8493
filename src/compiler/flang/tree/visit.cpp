// Flang's walker is instantiated here alone, since that is slow.
#include <flang/Parser/parse-tree-visitor.h>

#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

// A label is a plain number, so it is known by the node that holds it.
template <typename Node>
constexpr bool kIsJump = llvm::is_one_of<Node, parser::GotoStmt, parser::ErrLabel, parser::EndLabel,
                                         parser::EorLabel, parser::AltReturnSpec>::value;
template <typename Node>
constexpr bool kHasLabels =
    llvm::is_one_of<Node, parser::LabelDoStmt, parser::NonLabelDoStmt, parser::ComputedGotoStmt,
                    parser::ArithmeticIfStmt, parser::AssignStmt, parser::AssignedGotoStmt>::value;

struct Walker {
  template <typename Node>
  bool Pre(Node& /*node*/) {
    return !std::is_same_v<Node, parser::Expr> || visitors.expression || visitors.name ||
           visitors.call;
  }

  template <typename Node>
  void Post(Node& node) {
    if constexpr (std::is_same_v<Node, parser::Block>) {
      if (visitors.block) visitors.block(node);
    } else if constexpr (std::is_same_v<Node, parser::SpecificationPart>) {
      if (visitors.declarations) visitors.declarations(node);
    } else if constexpr (std::is_base_of_v<Specification, Node>) {
      if (visitors.directive) visitors.directive(node);
    } else if constexpr (std::is_same_v<Node, parser::Expr>) {
      if (visitors.expression) visitors.expression(node);
    } else if constexpr (std::is_same_v<Node, parser::Name>) {
      if (visitors.name) visitors.name(node);
    } else if constexpr (std::is_same_v<Node, parser::Call>) {
      if (visitors.call) visitors.call(node);
    } else if constexpr (kIsJump<Node>) {
      if (visitors.label) visitors.label(node.v, false);
    } else if constexpr (kHasLabels<Node>) {
      if (visitors.label) std::apply([&](auto&... parts) { (visitLabels(parts), ...); }, node.t);
    } else if constexpr (std::is_same_v<Node, parser::Format>) {
      if (auto* label = std::get_if<parser::Label>(&node.u); label && visitors.label)
        visitors.label(*label, false);
    } else if constexpr (requires { node.label; }) {
      if (visitors.label && node.label) visitors.label(*node.label, true);
    }
  }

  template <typename Part>
  void visitLabels(Part& part) {
    if constexpr (std::is_same_v<Part, parser::Label>) {
      visitors.label(part, false);
    } else if constexpr (std::is_same_v<Part, std::list<parser::Label>>) {
      for (parser::Label& label : part) visitLabels(label);
    } else if constexpr (std::is_same_v<Part, std::optional<parser::Label>>) {
      if (part) visitLabels(*part);
    }
  }

  const Visitors& visitors;
};

template <typename Node>
void walk(Node& node, const Visitors& visitors) {
  Walker walker{visitors};
  parser::Walk(node, walker);
}

}  // namespace

void visit(parser::Program& program, const Visitors& visitors) { walk(program, visitors); }
void visit(parser::Block& block, const Visitors& visitors) { walk(block, visitors); }
void visit(parser::ExecutionPartConstruct& statement, const Visitors& visitors) {
  walk(statement, visitors);
}
void visit(Clause& clause, const Visitors& visitors) { walk(clause, visitors); }
void visit(parser::Expr& expression, const Visitors& visitors) { walk(expression, visitors); }

}  // namespace ferry::flang
