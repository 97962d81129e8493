// A class member in a clause is named through a reference that Clang declares. For a `taskloop`,
// Clang 22 declares it after it has used it, and the tasks get a null pointer for the member. The
// declaration now comes before the directive too.
#include <clang/AST/DeclOpenMP.h>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

class TaskMembers : public CodeVisitor {
 public:
  explicit TaskMembers(CompilerInstance& compiler) : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool VisitCXXMethodDecl(CXXMethodDecl* method) override {
    Stmt* body = method->doesThisDeclarationHaveABody() ? method->getBody() : nullptr;
    forEachSlotOfCode(body, [&](Stmt*& slot) {
      auto* directive = dyn_cast<OMPExecutableDirective>(slot);
      if (directive && isOpenMPTaskLoopDirective(directive->getDirectiveKind()))
        slot = afterDeclarations(*directive);
    });
    return true;
  }

  Stmt* afterDeclarations(OMPExecutableDirective& directive) const {
    ASTContext& ast = compiler_.getASTContext();
    SourceLocation where = directive.getBeginLoc();
    std::vector<Stmt*> steps;
    for (OMPClause* clause : directive.clauses()) {
      OMPClauseWithPreInit* early = OMPClauseWithPreInit::get(clause);
      auto* declarations = early ? cast_or_null<DeclStmt>(early->getPreInitStmt()) : nullptr;
      if (!declarations) continue;
      for (Decl* declaration : declarations->decls()) {
        auto* reference = dyn_cast<OMPCapturedExprDecl>(declaration);
        if (!reference || !reference->getType()->isReferenceType()) continue;
        reference->DeclKind = Decl::Var;  // a statement generates code only for a plain variable
        steps.push_back(new (ast) DeclStmt(DeclGroupRef(reference), where, where));
      }
    }
    if (steps.empty()) return &directive;
    steps.push_back(&directive);
    return AstBuilder(ast, where).block(steps);
  }
};

}  // namespace

Consumer declareTaskMembers(CompilerInstance& compiler) {
  return std::make_unique<TaskMembers>(compiler);
}

}  // namespace ferry::driver
