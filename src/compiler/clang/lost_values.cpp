// Refuses the clauses whose values Clang 22 would lose, where no edit of the directive has brought
// them back, and warns of a result that OpenMP itself throws away. The edits do not reach a
// directive that is written as an attribute, and cannot add code to a metadirective's variant.
#include <clang/AST/StmtCXX.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

template <typename Kind>
bool lists(const OMPExecutableDirective& directive, const VarDecl* variable) {
  return llvm::any_of(directive.getClausesOfKind<Kind>(), [&](const Kind* clause) {
    return llvm::any_of(clause->varlist(),
                        [&](const Expr* item) { return variableIn(item) == variable; });
  });
}

bool reduces(const Stmt& code, const VarDecl* variable) {
  const auto* directive = dyn_cast<OMPExecutableDirective>(&code);
  return directive && lists<OMPReductionClause>(*directive, variable);
}

// Follows one variable through a region, in the order of the source.
struct ReductionResult {
  const VarDecl* variable;
  const OMPExecutableDirective* reduction = nullptr;  // the last that nothing has read after

  void follow(const Stmt* code) {
    if (!code) return;
    if (reduces(*code, variable)) {
      reduction = cast<OMPExecutableDirective>(code);
    } else if (const auto* region = dyn_cast<CapturedStmt>(code)) {
      follow(region->getCapturedStmt());
    } else if (variableIn(code) == variable) {
      reduction = nullptr;
    } else {
      for (const Stmt* child : code->children()) follow(child);
      // The next round may read what this one left.
      if (reduction && isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(code) && isRead(code))
        reduction = nullptr;
    }
  }

  bool isRead(const Stmt* code) const {
    if (!code || reduces(*code, variable)) return false;
    if (const auto* region = dyn_cast<CapturedStmt>(code)) return isRead(region->getCapturedStmt());
    return variableIn(code) == variable ||
           llvm::any_of(code->children(), [&](const Stmt* child) { return isRead(child); });
  }
};

class LostValues : public CodeVisitor {
 public:
  explicit LostValues(CompilerInstance& compiler) : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* region) override {
    for (const auto* clause : region->getClausesOfKind<OMPToClause>()) checkIterator(*clause);
    for (const auto* clause : region->getClausesOfKind<OMPFromClause>()) checkIterator(*clause);
    for (const auto* clause : region->getClausesOfKind<OMPMapClause>()) checkIterator(*clause);
    for (const auto* clause : region->getClausesOfKind<OMPNowaitClause>()) checkCondition(*clause);
    checkReducedArrays(*region);
    if (!isOpenMPTargetExecutionDirective(region->getDirectiveKind())) return true;
    warnOfLostReductions(*region);
    for (const auto* clause : region->getClausesOfKind<OMPLinearClause>()) {
      if (const Expr* step = clause->getStep();
          step && !step->isValueDependent() && !step->isEvaluatable(compiler_.getASTContext()))
        checkStep(*step, *region->getInnermostCapturedStmt());
      for (const Expr* item : clause->varlist())
        item->getType()->isPointerType() ? checkSteppedPointer(*item, *region)
                                         : checkResult(*item, *region);
    }
    for (const auto* clause : region->getClausesOfKind<OMPLastprivateClause>())
      for (const Expr* item : clause->varlist()) checkResult(*item, *region);
    if (compiler_.getLangOpts().OpenMPOffloadMandatory &&
        region->hasClausesOfKind<OMPNowaitClause>())
      for (const auto* clause : region->getClausesOfKind<OMPFirstprivateClause>())
        for (const Expr* item : clause->varlist()) checkDeferredCopy(*item);
    return true;
  }

  void warnOfLostReductions(const OMPExecutableDirective& target) {
    for (const auto* copies : target.getClausesOfKind<OMPFirstprivateClause>()) {
      for (const Expr* item : copies->varlist()) {
        ReductionResult result{variableIn(item)};
        if (result.variable) result.follow(target.getAssociatedStmt());
        if (!result.reduction) continue;
        warn(compiler_, result.reduction->getBeginLoc(),
             llvm::formatv("the result of this reduction is lost, since '{0}' is firstprivate on "
                           "the target construct; add 'map(tofrom: {0})' there",
                           result.variable->getName()));
      }
    }
  }

  template <typename Kind>
  void checkIterator(const Kind& clause) {
    if (const_cast<Kind&>(clause).getIteratorModifier())
      reject(clause.getBeginLoc(),
             "Clang would move only the first of this iterator's items; write the directive as a "
             "pragma, or name an array section");
  }

  void checkCondition(const OMPNowaitClause& clause) {
    if (clause.getCondition())
      reject(clause.getBeginLoc(),
             "Clang would ignore the condition of 'nowait'; write the directive as a pragma");
  }

  void checkReducedArrays(const OMPExecutableDirective& directive) {
    llvm::SmallPtrSet<const VarDecl*, 4> arrays;
    for (const auto* clause : directive.getClausesOfKind<OMPReductionClause>())
      for (const Expr* item : clause->varlist())
        if (const VarDecl* array = variableIn(arrayOf(item)); array && !arrays.insert(array).second)
          reject(item->getExprLoc(),
                 "Clang would drop this item, since the directive reduces another part of '" +
                     array->getNameAsString() +
                     "' too; name one section with one operator, or reduce into scalars");
  }

  // Clang evaluates the step inside the construct, but gives that only the variables that its loop
  // names.
  void checkStep(const Stmt& part, const CapturedStmt& region) {
    for (const Stmt* child : part.children())
      if (child) checkStep(*child, region);
    const VarDecl* variable = variableIn(&part);
    if (!variable || !variable->hasLocalStorage() || cast<DeclRefExpr>(part).isNonOdrUse() ||
        region.capturesVariable(variable))
      return;
    reject(part.getBeginLoc(),
           "Clang would lose this step on the way into the region; add 'firstprivate(" +
               variable->getNameAsString() + ")' to the directive");
  }

  void checkResult(const Expr& item, const OMPExecutableDirective& region) {
    const VarDecl* variable = variableIn(&item);
    if (!variable || compiler_.getLangOpts().OpenMP < 50 || variable->getType()->isPointerType())
      return;
    for (const auto& capture : kernelOf(region).captures())
      if (capture.capturesVariableByCopy() && capture.getCapturedVar() == variable)
        reject(item.getBeginLoc(),
               "Clang would not bring this variable's last value back from the "
               "region; add 'map(" +
                   variable->getNameAsString() + ")'");
  }

  // The kernel steps through the device's copy, and the host's pointer stays where it was.
  void checkSteppedPointer(const Expr& item, const OMPExecutableDirective& region) {
    bool is_followed = llvm::any_of(region.getClausesOfKind<OMPLinearClause>(), [&](auto* clause) {
      return llvm::any_of(clause->varlist(), isLinearDistance);
    });
    bool is_index = llvm::any_of(cast<OMPLoopDirective>(region).counters(), [&](const Expr* index) {
      return variableIn(index) == variableIn(&item);
    });
    if (lists<OMPMapClause>(region, variableIn(&item)) || (!is_followed && !is_index))
      reject(item.getBeginLoc(),
             "Clang would not bring this pointer's last value back from the region; index it there "
             "with a linear integer, and advance the pointer on the host");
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
};

}  // namespace

Consumer refuseLostValues(CompilerInstance& compiler) {
  return std::make_unique<LostValues>(compiler);
}

}  // namespace ferry::driver
