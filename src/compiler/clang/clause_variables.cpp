// Two kinds of variable in the clauses of a combined target construct miss their way in Clang 22.
//
//   - A global in an array section of `reduction` is passed to the region, but the clause names the
//     global itself, which the device lacks. It now names what was passed.
//   - A class member in `lastprivate` or `linear` is passed by value, so its result never comes
//     back. It is now passed by reference, which maps it `tofrom`.
#include <clang/AST/DeclOpenMP.h>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

class ClauseVariables : public CodeVisitor {
 public:
  explicit ClauseVariables(CompilerInstance& compiler)
      : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* target) override {
    if (!isOpenMPTargetExecutionDirective(target->getDirectiveKind())) return true;
    CapturedStmt& region = kernelOf(*target);
    for (OMPClause* clause : target->clauses()) {
      // On the host, the map that the reduction implies evaluates the same expression.
      if (isa<OMPReductionClause>(clause) && compiler_.getLangOpts().OpenMPIsTargetDevice)
        for (Stmt*& item : clause->children()) nameCaptures(item, region);
      if (isa<OMPLastprivateClause, OMPLinearClause>(clause))
        for (Stmt* item : clause->children())
          if (const auto* member = dyn_cast_or_null<OMPCapturedExprDecl>(variableIn(item));
              member && !member->getType().getNonReferenceType()->isPointerType())
            passByReference(const_cast<OMPCapturedExprDecl&>(*member), region);
    }
    return true;
  }

  static void nameCaptures(Stmt*& item, const CapturedStmt& region) {
    forEachSlot(item, [&](Stmt*& part) {
      const VarDecl* variable = variableIn(part);
      if (variable && variable->hasGlobalStorage() && region.capturesVariable(variable))
        cast<DeclRefExpr>(part)->DeclRefExprBits.RefersToEnclosingVariableOrCapture = true;
    });
  }
};

}  // namespace

Consumer passClauseVariables(CompilerInstance& compiler) {
  return std::make_unique<ClauseVariables>(compiler);
}

}  // namespace ferry::driver
