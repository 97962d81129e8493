// Flang's walker is instantiated here alone, since that is slow.
#include <flang/Parser/parse-tree-visitor.h>

#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

struct Walker {
  template <typename Node>
  bool Pre(Node& /*node*/) {
    return !std::is_same_v<Node, parser::Expr>;
  }

  template <typename Node>
  void Post(Node& node) {
    if constexpr (std::is_same_v<Node, parser::Block>) {
      if (visitors.block) visitors.block(node);
    } else if constexpr (std::is_same_v<Node, parser::SpecificationPart>) {
      if (visitors.declarations) visitors.declarations(node);
    } else if constexpr (std::is_base_of_v<Specification, Node>) {
      if (visitors.directive) visitors.directive(node);
    }
  }

  const Visitors& visitors;
};

}  // namespace

void visit(parser::Program& program, const Visitors& visitors) {
  Walker walker{visitors};
  parser::Walk(program, walker);
}

void visit(parser::Block& block, const Visitors& visitors) {
  Walker walker{visitors};
  parser::Walk(block, walker);
}

}  // namespace ferry::flang
