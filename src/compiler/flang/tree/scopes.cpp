#include "compiler/flang/tree/scopes.h"

namespace ferry::flang {
namespace {

template <typename Node>
void addScope(Node& node, const Scope* parent, std::list<Scope>& scopes);

template <typename Union>
void addScopes(Union& node, const Scope* parent, std::list<Scope>& scopes) {
  Fortran::common::visit(
      [&](auto& unit) {
        if constexpr (requires { unit.value(); })
          addScope(unit.value(), parent, scopes);
        else
          addScope(unit, parent, scopes);
      },
      node.u);
}

// Takes from each part of a unit what it has to say.
template <typename Part>
void readPart(Part& part, Scope& scope) {
  if constexpr (std::is_same_v<Part, SpecificationPart>) {
    scope.declarations = &part;
    for (auto* interface : declarationsIn<parser::InterfaceBlock>(part))
      for (parser::InterfaceSpecification& entry : std::get<1>(interface->t))
        if (auto* body = std::get_if<parser::InterfaceBody>(&entry.u))
          addScopes(*body, &scope, scope.children);
  } else if constexpr (std::is_same_v<Part, parser::ExecutionPart>) {
    scope.body = &part.v;
  } else if constexpr (llvm::is_one_of<Part, parser::InternalSubprogramPart,
                                       parser::ModuleSubprogramPart>::value) {
    for (auto& procedure : std::get<1>(part.t)) addScopes(procedure, &scope, scope.children);
  } else if constexpr (std::is_same_v<Part, parser::FunctionStmt>) {
    auto& [prefix, name, dummies, suffix] = part.t;
    scope.name = name.source;
    scope.name_is_result = !suffix || !suffix->resultName;
    for (parser::Name& dummy : dummies) scope.dummies.push_back(dummy.source);
  } else if constexpr (std::is_same_v<Part, parser::SubroutineStmt>) {
    scope.name = std::get<parser::Name>(part.t).source;
    for (parser::DummyArg& dummy : std::get<2>(part.t))
      if (auto* name = std::get_if<parser::Name>(&dummy.u)) scope.dummies.push_back(name->source);
  } else if constexpr (llvm::is_one_of<Part, parser::ModuleStmt, parser::MpSubprogramStmt>::value) {
    scope.name = part.v.source;
  } else if constexpr (std::is_same_v<Part, parser::SubmoduleStmt>) {
    scope.ancestor = std::get<0>(std::get<0>(part.t).t).source;
  } else if constexpr (requires { part.statement; }) {
    readPart(part.statement, scope);
  } else if constexpr (requires { part.has_value(); }) {
    if (part) readPart(*part, scope);
  } else if constexpr (requires { part.value(); }) {
    readPart(part.value(), scope);
  }
}

template <typename Node>
void addScope(Node& node, const Scope* parent, std::list<Scope>& scopes) {
  if constexpr (!llvm::is_one_of<Node, parser::CompilerDirective,
                                 parser::OpenACCRoutineConstruct>::value) {
    Scope& scope = scopes.emplace_back();
    scope.parent = parent;
    if constexpr (std::is_same_v<Node, parser::Module>) scope.module = &node;
    std::apply([&](auto&... parts) { (readPart(parts, scope), ...); }, node.t);
  }
}

void forEach(std::list<Scope>& scopes, const std::function<void(Scope&)>& action) {
  for (Scope& scope : scopes) {
    action(scope);
    forEach(scope.children, action);
  }
}

template <typename Node>
constexpr bool kHasBlocks =
    std::is_base_of_v<parser::OmpBlockConstruct, Node> ||
    llvm::is_one_of<Node, parser::AssociateConstruct, parser::BlockConstruct, parser::CaseConstruct,
                    parser::CaseConstruct::Case, parser::ChangeTeamConstruct,
                    parser::CriticalConstruct, parser::DoConstruct, parser::IfConstruct,
                    parser::IfConstruct::ElseIfBlock, parser::IfConstruct::ElseBlock,
                    parser::SelectRankConstruct, parser::SelectRankConstruct::RankCase,
                    parser::SelectTypeConstruct, parser::SelectTypeConstruct::TypeCase,
                    parser::OpenMPLoopConstruct, parser::OpenMPSectionsConstruct,
                    parser::OpenMPSectionConstruct>::value;

template <typename Node>
void addBlocks(Node& node, std::vector<Block*>& blocks) {
  if constexpr (std::is_same_v<Node, Block>) {
    blocks.push_back(&node);
  } else if constexpr (llvm::is_one_of<Node, Statement, parser::ExecutableConstruct,
                                       parser::OpenMPConstruct>::value) {
    Fortran::common::visit([&](auto& inner) { addBlocks(inner, blocks); }, node.u);
  } else if constexpr (kHasBlocks<Node>) {
    std::apply([&](auto&... parts) { (addBlocks(parts, blocks), ...); }, node.t);
  } else if constexpr (requires { node.front(); }) {
    for (auto& inner : node) addBlocks(inner, blocks);
  } else if constexpr (requires { node.has_value(); }) {
    if (node) addBlocks(*node, blocks);
  } else if constexpr (requires { node.value(); }) {
    addBlocks(node.value(), blocks);
  }
}

}  // namespace

std::list<Scope> scopesOf(parser::Program& program) {
  std::list<Scope> scopes;
  for (parser::ProgramUnit& unit : program.v) addScopes(unit, nullptr, scopes);
  return scopes;
}

void forEachScope(parser::Program& program, const std::function<void(Scope&)>& action) {
  std::list<Scope> scopes = scopesOf(program);
  forEach(scopes, action);
}

std::vector<Block*> blocksOf(Statement& statement) {
  std::vector<Block*> blocks;
  addBlocks(statement, blocks);
  return blocks;
}

SpecificationPart* declarationsOf(Statement& statement) {
  auto* block = fortranConstructIn<parser::BlockConstruct>(statement);
  return block ? &std::get<parser::BlockSpecificationPart>(block->t).v : nullptr;
}

void forEachStatement(Tree& tree, const std::function<void(Statement&)>& action) {
  visit(tree.program, {.block = [&](Block& block) { llvm::for_each(block, action); }});
}

parser::TypeDeclarationStmt* typeDeclarationOf(SpecificationPart& part, CharBlock name) {
  for (auto* statement : declarationsIn<parser::TypeDeclarationStmt>(part))
    for (parser::EntityDecl& entity : std::get<2>(statement->t))
      if (std::get<0>(entity.t).source == name) return statement;
  return nullptr;
}

void takeDirectives(SpecificationPart& part,
                    const std::function<bool(parser::OpenMPDeclarativeConstruct&)>& take) {
  std::get<std::list<parser::OpenMPDeclarativeConstruct>>(part.t).remove_if(take);
  entriesOf(part).remove_if([&](parser::DeclarationConstruct& entry) {
    auto* directive = declarationIn<parser::OpenMPDeclarativeConstruct>(entry);
    return directive && take(*directive);
  });
}

}  // namespace ferry::flang
