// The program units and procedures of a source, for rewrites that depend on where a node is.
#pragma once

#include "compiler/flang/tree/nodes.h"

namespace ferry::flang {

using parser::SpecificationPart;

struct Scope {
  SpecificationPart* declarations = nullptr;
  Block* body = nullptr;  // null for a module or an interface
  const Scope* parent = nullptr;
  CharBlock name;
  std::vector<CharBlock> dummies;
  bool name_is_result = false;
  parser::Module* module = nullptr;
  CharBlock ancestor;         // of a submodule
  std::list<Scope> children;  // its procedures, and the bodies of its interface blocks
};

std::list<Scope> scopesOf(parser::Program& program);
// Parents first.
void forEachScope(parser::Program& program, const std::function<void(Scope&)>& action);

// Those directly inside a construct.
std::vector<Block*> blocksOf(Statement& statement);
// Null unless it is a BLOCK construct.
SpecificationPart* declarationsOf(Statement& statement);
// Inner ones first. The action may replace the statement.
void forEachStatement(Tree& tree, const std::function<void(Statement&)>& action);

// Null unless the declaration is of that kind, such as parser::CommonStmt.
template <typename Kind, typename Node>
Kind* declarationIn(Node& node) {
  if constexpr (std::is_same_v<Node, Kind>)
    return &node;
  else if constexpr (requires { node.statement; })
    return declarationIn<Kind>(node.statement);
  else if constexpr (requires { node.value(); })
    return declarationIn<Kind>(node.value());
  else if constexpr (llvm::is_one_of<Node, parser::DeclarationConstruct,
                                     parser::SpecificationConstruct,
                                     parser::OtherSpecificationStmt>::value)
    return Fortran::common::visit([](auto& inner) { return declarationIn<Kind>(inner); }, node.u);
  else
    return nullptr;
}

inline std::list<parser::DeclarationConstruct>& entriesOf(SpecificationPart& part) {
  return std::get<std::list<parser::DeclarationConstruct>>(part.t);
}
inline auto& usesOf(SpecificationPart& part) {
  return std::get<std::list<parser::Statement<Indirection<parser::UseStmt>>>>(part.t);
}

template <typename Kind>
std::vector<Kind*> declarationsIn(SpecificationPart& part) {
  std::vector<Kind*> found;
  for (parser::DeclarationConstruct& entry : entriesOf(part))
    if (Kind* declaration = declarationIn<Kind>(entry)) found.push_back(declaration);
  return found;
}

// Null unless a type declaration statement of this part has the name.
parser::TypeDeclarationStmt* typeDeclarationOf(SpecificationPart& part, CharBlock name);

// Offers each declarative directive in turn, and removes those for which the answer is true.
void takeDirectives(SpecificationPart& part,
                    const std::function<bool(parser::OpenMPDeclarativeConstruct&)>& take);

}  // namespace ferry::flang
