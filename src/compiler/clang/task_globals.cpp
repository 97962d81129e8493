// A global variable that is not `declare target` reaches a region as an argument. Clang 22 does not
// pass it on to a task inside the region, whose code then names a global that the device lacks.
// This makes the task capture it, and each region between the task and the target construct.
#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;
using Variables = llvm::SetVector<VarDecl*>;

class Repair {
 public:
  Repair(ASTContext& ast, OMPExecutableDirective& target) : ast_(ast), target_(target) {}

  void run() {
    llvm::SmallVector<OpenMPDirectiveKind> levels;
    getOpenMPCaptureRegions(levels, target_.getDirectiveKind());
    Stmt** slot = &*target_.children().begin();
    // The outermost region is the host's task, which can name the global.
    if (levels.front() == llvm::omp::OMPD_task) slot = &statementOf(*cast<CapturedStmt>(*slot));
    kernel_ = cast<CapturedStmt>(*slot);
    visit(*slot, false);
    auto* outer = cast<CapturedStmt>(target_.getAssociatedStmt());
    outer->getCapturedDecl()->setBody(statementOf(*outer));
  }

 private:
  // Returns the globals that the code needs from the region around it.
  Variables visit(Stmt*& slot, bool in_task) {
    Variables needed;
    if (!slot || isa<LambdaExpr>(slot)) return needed;
    if (auto* name = dyn_cast<DeclRefExpr>(slot); name && in_task && isLost(*name)) {
      name->DeclRefExprBits.RefersToEnclosingVariableOrCapture = true;
      needed.insert(cast<VarDecl>(name->getDecl())->getCanonicalDecl());
    }
    if (auto* directive = dyn_cast<OMPExecutableDirective>(slot))
      in_task |= isOpenMPTaskingDirective(directive->getDirectiveKind());
    auto* region = dyn_cast<CapturedStmt>(slot);
    if (!region) {
      for (Stmt*& child : slot->children()) needed.set_union(visit(child, in_task));
      return needed;
    }
    needed = visit(statementOf(*region), in_task);
    region->getCapturedDecl()->setBody(statementOf(*region));
    needed.remove_if([&](VarDecl* variable) { return region->capturesVariable(variable); });
    bool is_kernel = region == kernel_;
    for (VarDecl* variable : needed)
      slot = withCapture(
          *cast<CapturedStmt>(slot), *variable,
          {.by_value = is_kernel && travelsByValue(variable), .from_region = !is_kernel});
    return needed;
  }

  bool isLost(const DeclRefExpr& name) const {
    const VarDecl* variable = variableIn(&name);
    if (!variable || !variable->hasGlobalStorage() || name.isNonOdrUse() ||
        name.refersToEnclosingVariableOrCapture() || variable->getTLSKind() != VarDecl::TLS_None ||
        variable->hasAttr<OMPThreadPrivateDeclAttr>() ||
        OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable) ||
        kernel_->getCapturedDecl()->Encloses(variable->getDeclContext()))
      return false;
    // The default map would copy back into read-only memory.
    return !variable->getType().isConstant(ast_) || kernel_->capturesVariable(variable) ||
           mapOf(variable) != Mapped::No;
  }

  enum class Mapped { No, Part, Whole };

  Mapped mapOf(const VarDecl* variable) const {
    Mapped mapped = Mapped::No;
    for (const auto* clause : target_.getClausesOfKind<OMPMapClause>())
      for (const auto& list : clause->decl_component_lists(variable))
        mapped = std::max(mapped, std::get<1>(list).size() == 1 ? Mapped::Whole : Mapped::Part);
    return mapped;
  }

  // As Clang would decide for a variable that the target construct's own code names.
  bool travelsByValue(const VarDecl* variable) const {
    QualType type = variable->getType();
    if (!type->isScalarType() || ast_.getTypeSize(type) > ast_.getTypeSize(ast_.VoidPtrTy) ||
        mapOf(variable) == Mapped::Whole)
      return false;
    return llvm::none_of(target_.getClausesOfKind<OMPDefaultmapClause>(), [&](const auto* rule) {
      return rule->getDefaultmapModifier() == OMPC_DEFAULTMAP_MODIFIER_tofrom &&
             rule->getDefaultmapKind() != OMPC_DEFAULTMAP_aggregate &&
             rule->getDefaultmapKind() !=
                 (type->isPointerType() ? OMPC_DEFAULTMAP_scalar : OMPC_DEFAULTMAP_pointer);
    });
  }

  ASTContext& ast_;
  OMPExecutableDirective& target_;
  CapturedStmt* kernel_ = nullptr;
};

class TaskGlobals : public CodeVisitor {
 public:
  explicit TaskGlobals(CompilerInstance& compiler) : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* directive) override {
    if (isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
      Repair(compiler_.getASTContext(), *directive).run();
    return true;
  }
};

}  // namespace

Consumer passGlobalsToTasks(CompilerInstance& compiler) {
  return std::make_unique<TaskGlobals>(compiler);
}

}  // namespace ferry::driver
