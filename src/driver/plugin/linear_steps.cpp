// Clang 22 evaluates the step of a `linear` clause inside a combined target construct, but gives
// the construct only the variables that its loop names. Any other variable in the step is read as
// garbage, so this refuses it.
#include <clang/AST/StmtOpenMP.h>

#include "driver/plugin/code_visitor.h"
#include "driver/plugin/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

class LinearSteps : public CodeVisitor {
 public:
  explicit LinearSteps(CompilerInstance& compiler) : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* loop) override {
    if (!isOpenMPTargetExecutionDirective(loop->getDirectiveKind())) return true;
    for (const auto* clause : loop->getClausesOfKind<OMPLinearClause>())
      if (const Expr* step = clause->getStep();
          step && !step->isValueDependent() && !step->isEvaluatable(compiler_.getASTContext()))
        check(*step, *loop->getInnermostCapturedStmt());
    return true;
  }

  void check(const Stmt& part, const CapturedStmt& region) {
    for (const Stmt* child : part.children())
      if (child) check(*child, region);
    const auto* name = dyn_cast<DeclRefExpr>(&part);
    const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (!variable || !variable->hasLocalStorage() || name->isNonOdrUse()) return;
    if (region.capturesVariable(variable)) return;
    reject(name->getLocation(),
           "Clang would lose this step on the way into the region; add 'firstprivate(" +
               variable->getNameAsString() + ")' to the directive");
  }
};

}  // namespace

Consumer refuseLostLinearSteps(CompilerInstance& compiler) {
  return std::make_unique<LinearSteps>(compiler);
}

}  // namespace ferry::driver
