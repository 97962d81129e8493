// Refuses the clauses of a target construct whose values Clang 22 would lose, where no repair can
// bring them back, and warns of a result that OpenMP itself throws away.
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

#include "driver/plugin/code_visitor.h"
#include "driver/plugin/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

const VarDecl* variableIn(const Stmt& expression) {
  const auto* name = dyn_cast<DeclRefExpr>(&expression);
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

class LostValues : public CodeVisitor {
 public:
  explicit LostValues(CompilerInstance& compiler) : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* region) override {
    for (const auto* clause : region->getClausesOfKind<OMPToClause>()) checkIterator(*clause);
    for (const auto* clause : region->getClausesOfKind<OMPFromClause>()) checkIterator(*clause);
    if (!isOpenMPTargetExecutionDirective(region->getDirectiveKind())) return true;
    for (const auto* clause : region->getClausesOfKind<OMPLinearClause>()) {
      if (const Expr* step = clause->getStep();
          step && !step->isValueDependent() && !step->isEvaluatable(compiler_.getASTContext()))
        checkStep(*step, *region->getInnermostCapturedStmt());
      for (const Expr* item : clause->varlist())
        if (item->getType()->isPointerType()) checkSteppedPointer(*item, *region);
    }
    if (compiler_.getLangOpts().OpenMPOffloadMandatory &&
        region->hasClausesOfKind<OMPNowaitClause>())
      for (const auto* clause : region->getClausesOfKind<OMPFirstprivateClause>())
        for (const Expr* item : clause->varlist()) checkDeferredCopy(*item);
    return true;
  }

  bool VisitOMPTargetDirective(OMPTargetDirective* target) override {
    const auto* teams = dyn_cast<OMPExecutableDirective>(
        target->getInnermostCapturedStmt()->IgnoreContainers(/*IgnoreCaptured=*/true));
    if (!teams || !isOpenMPTeamsDirective(teams->getDirectiveKind())) return true;
    for (const auto* reduction : teams->getClausesOfKind<OMPReductionClause>())
      for (const Expr* item : reduction->varlist())
        if (const VarDecl* variable = variableIn(*item); variable && copies(*target, *variable))
          warn(compiler_, item->getBeginLoc(),
               "the result of this reduction is lost, since '" + variable->getNameAsString() +
                   "' is firstprivate on the target construct; add 'map(tofrom: " +
                   variable->getNameAsString() + ")' there");
    return true;
  }

  bool TraverseStmt(Stmt* code) override {
    const auto* region = dyn_cast_or_null<OMPExecutableDirective>(code);
    llvm::SaveAndRestore outside(
        in_target_,
        in_target_ || (region && isOpenMPTargetExecutionDirective(region->getDirectiveKind())));
    return CodeVisitor::TraverseStmt(code);
  }

  bool VisitOMPLoopDirective(OMPLoopDirective* nest) override {
    if (!in_target_) return true;
    for (const auto* clause : nest->getClausesOfKind<OMPLastprivateClause>())
      for (const Expr* item : clause->varlist())
        for (auto [index, dependence] : llvm::zip(nest->counters(), nest->finals_conditions()))
          if (index && dependence && variableIn(*item) && variableIn(*index) == variableIn(*item))
            reject(
                item->getBeginLoc(),
                "Clang would give a wrong last value to the index of a loop whose bounds depend "
                "on an outer loop; take it out of 'lastprivate', and compute it after the loops");
    return true;
  }

  static bool copies(const OMPTargetDirective& target, const VarDecl& variable) {
    return llvm::any_of(target.getClausesOfKind<OMPFirstprivateClause>(), [&](auto* clause) {
      return llvm::any_of(clause->varlist(),
                          [&](const Expr* item) { return variableIn(*item) == &variable; });
    });
  }

  template <typename Clause>
  void checkIterator(const Clause& clause) {
    if (clause.getIteratorModifier())
      reject(clause.getBeginLoc(),
             "Clang would move only the first of this iterator's items; put the directive in a "
             "loop, or name an array section");
  }

  // Clang evaluates the step inside the construct, but gives that only the variables that its loop
  // names.
  void checkStep(const Stmt& part, const CapturedStmt& region) {
    for (const Stmt* child : part.children())
      if (child) checkStep(*child, region);
    const VarDecl* variable = variableIn(part);
    if (!variable || !variable->hasLocalStorage() || cast<DeclRefExpr>(part).isNonOdrUse() ||
        region.capturesVariable(variable))
      return;
    reject(part.getBeginLoc(),
           "Clang would lose this step on the way into the region; add 'firstprivate(" +
               variable->getNameAsString() + ")' to the directive");
  }

  // The kernel steps through the device's copy, and the host's pointer stays where it was.
  void checkSteppedPointer(const Expr& item, const OMPExecutableDirective& region) {
    const VarDecl* pointer = variableIn(item);
    const DeclContext* scope = pointer ? pointer->getParentFunctionOrMethod() : nullptr;
    const Stmt* body = scope ? cast<Decl>(scope)->getBody() : nullptr;
    if (body && pointer->hasLocalStorage() && !pointer->getType()->isReferenceType() &&
        !mayUseAfter(*body, *pointer, region))
      return;
    reject(item.getBeginLoc(),
           "Clang would not bring this pointer's last value back from the region; step a copy of "
           "it there, and advance the pointer on the host");
  }

  bool mayUseAfter(const Stmt& code, const VarDecl& variable,
                   const OMPExecutableDirective& region) const {
    auto before = [&](SourceLocation a, SourceLocation b) {
      return compiler_.getSourceManager().isBeforeInTranslationUnit(a, b);
    };
    auto in = [&](const Stmt* part) { return part && mayUseAfter(*part, variable, region); };
    if (&code == &region) return false;
    // The children of a captured statement are only its captures.
    if (const auto* captured = dyn_cast<CapturedStmt>(&code))
      return in(captured->getCapturedStmt());
    if (variableIn(code) == &variable) return before(region.getBeginLoc(), code.getBeginLoc());
    bool repeats_region = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(code) &&
                          before(variable.getLocation(), code.getBeginLoc()) &&
                          before(code.getBeginLoc(), region.getBeginLoc()) &&
                          before(region.getBeginLoc(), code.getEndLoc());
    return repeats_region || llvm::any_of(code.children(), in);
  }

  // See clang/deferred_privates.h, whose repair starts from the region's host version.
  void checkDeferredCopy(const Expr& item) {
    if (item.getType()->isScalarType() && !item.getType()->isAnyComplexType() &&
        compiler_.getASTContext().getTypeSize(item.getType()) <= 64)
      return;
    reject(item.getExprLoc(),
           "with -fopenmp-offload-mandatory, Clang would read this variable only when the deferred "
           "region starts; drop that flag, and run with OMP_TARGET_OFFLOAD=mandatory");
  }

  bool in_target_ = false;
};

}  // namespace

Consumer refuseLostValues(CompilerInstance& compiler) {
  return std::make_unique<LostValues>(compiler);
}

}  // namespace ferry::driver
