// When a target region uses a lambda, OpenMP maps what the lambda captures by reference. Clang 22
// does so only if the region's own code calls the lambda, and not a construct inside it; and it
// passes a pointer by value, which only its GPU code makes up for. The lambda then follows a host
// address. Each such variable is now mapped, and a pointer is attached to what it points to.
#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

llvm::SetVector<VarDecl*> referencesOfLambdas(const CapturedStmt& region) {
  llvm::SetVector<VarDecl*> variables;
  for (const CapturedStmt::Capture& passed : region.captures()) {
    if (!passed.capturesVariable()) continue;
    const auto* closure =
        passed.getCapturedVar()->getType().getNonReferenceType()->getAsCXXRecordDecl();
    if (!closure || !closure->isLambda()) continue;
    for (const LambdaCapture& capture : closure->captures()) {
      if (capture.getCaptureKind() != LCK_ByRef) continue;
      auto* variable = dyn_cast<VarDecl>(capture.getCapturedVar());
      if (variable && !variable->getType()->isVariablyModifiedType()) variables.insert(variable);
    }
  }
  return variables;
}

// The clauses that the user wrote which say what becomes of the variable, short of mapping it.
bool isSpokenFor(const OMPExecutableDirective& target, const VarDecl& variable) {
  return llvm::any_of(target.clauses(), [&](const OMPClause* clause) {
    return !clause->isImplicit() && !isa<OMPMapClause, OMPSharedClause>(clause) &&
           (isOpenMPPrivate(clause->getClauseKind()) || isa<OMPIsDevicePtrClause>(clause)) &&
           llvm::any_of(clause->children(),
                        [&](auto* item) { return variableIn(item) == &variable; });
  });
}

class Repair {
 public:
  Repair(OMPExecutableDirective& target, VarDecl& variable)
      : ast_(variable.getASTContext()),
        target_(target),
        variable_(variable),
        build_(ast_, target.getBeginLoc()),
        clauses_(target.clauses().begin(), target.clauses().end()) {}

  void run() {
    if (!kernelOf(target_).capturesVariable(&variable_)) capture();
    passByReference(variable_, kernelOf(target_));
    dropImplicitCopy();
    if (variable_.getType().getNonReferenceType()->isPointerType()) attachPointer();
    setClauses();
  }

 private:
  // The outermost region is the host's task.
  void capture() {
    auto* task = cast<CapturedStmt>(target_.getAssociatedStmt());
    statementOf(*task) = withCapture(kernelOf(target_), variable_, {.from_region = true});
    task->getCapturedDecl()->setBody(statementOf(*task));
    target_.Data->setAssociatedStmt(withCapture(*task, variable_, {}));
  }

  void dropImplicitCopy() {
    for (OMPClause*& clause : clauses_) {
      auto* copies = dyn_cast<OMPFirstprivateClause>(clause);
      if (!copies ||
          !llvm::is_contained(llvm::map_range(copies->varlist(), variableIn), &variable_))
        continue;
      std::vector<Expr*> items, privates, values;
      for (auto [item, copy, value] :
           llvm::zip(copies->varlist(), copies->private_copies(), copies->inits())) {
        if (variableIn(item) == &variable_) continue;
        items.push_back(item);
        privates.push_back(copy);
        values.push_back(value);
      }
      clause = OMPFirstprivateClause::Create(ast_, {}, {}, {}, items, privates, values,
                                             copies->getPreInitStmt());
    }
  }

  // map(to: p) map(alloc: p[0:0]), but for what the directive says already.
  void attachPointer() {
    bool has_pointer = false, has_section = false;
    for (const auto* clause : target_.getClausesOfKind<OMPMapClause>())
      for (const auto& list : clause->decl_component_lists(&variable_))
        (std::get<1>(list).size() == 1 ? has_pointer : has_section) = true;
    if (has_pointer) return;
    Expr* name = build_.name(&variable_);
    addMap(OMPC_MAP_to, {name});
    if (has_section || !name->getType()->getPointeeType()->isObjectType() ||
        name->getType()->getPointeeType()->isIncompleteType())
      return;
    Expr* zero = build_.number(0, ast_.IntTy);
    SourceLocation where = target_.getBeginLoc();
    Expr* pointer = build_.convert(name, name->getType().getUnqualifiedType(), CK_LValueToRValue);
    addMap(OMPC_MAP_alloc,
           {new (ast_) ArraySectionExpr(pointer, zero, zero, nullptr, ast_.ArraySectionTy,
                                        VK_LValue, OK_Ordinary, where, {}, where),
            name});
  }

  // The parts go from the whole item down to its variable.
  void addMap(OpenMPMapClauseKind type, ArrayRef<Expr*> parts) {
    OMPClauseMappableExprCommon::MappableExprComponentList components;
    for (Expr* part : parts)
      components.emplace_back(part, variableIn(part) ? &variable_ : nullptr, false);
    std::vector modifiers(NumberOfOMPMapClauseModifiers, OMPC_MAP_MODIFIER_unknown);
    std::vector<SourceLocation> places(modifiers.size());
    Expr* no_mapper = nullptr;
    clauses_.push_back(OMPMapClause::Create(ast_, {}, parts.front(), &variable_, components,
                                            no_mapper, nullptr, modifiers, places, {}, {}, type,
                                            false, {}));
  }

  void setClauses() {
    OMPChildren& old = *target_.Data;
    void* memory = ast_.Allocate(OMPChildren::size(clauses_.size(), true, old.getNumChildren()));
    target_.Data =
        OMPChildren::Create(memory, clauses_, old.getAssociatedStmt(), old.getNumChildren());
    llvm::copy(old.getChildren(), target_.Data->getChildren().begin());
  }

  ASTContext& ast_;
  OMPExecutableDirective& target_;
  VarDecl& variable_;
  AstBuilder build_;
  std::vector<OMPClause*> clauses_;
};

class LambdaReferences : public CodeVisitor {
 public:
  explicit LambdaReferences(CompilerInstance& compiler)
      : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* directive) override {
    if (isa<OMPTargetDataDirective>(directive))
      data_regions_.insert(directive->getInnermostCapturedStmt()->getCapturedDecl());
    if (!isOpenMPTargetExecutionDirective(directive->getDirectiveKind())) return true;
    for (VarDecl* variable : referencesOfLambdas(kernelOf(*directive)))
      if (canName(*directive, *variable) && !isSpokenFor(*directive, *variable))
        Repair(*directive, *variable).run();
    return true;
  }

  // The lambda may have come from another function.
  bool canName(const OMPExecutableDirective& target, const VarDecl& variable) const {
    const DeclContext* around =
        cast<CapturedStmt>(target.getAssociatedStmt())->getCapturedDecl()->getDeclContext();
    while (around != variable.getDeclContext() && data_regions_.contains(around))
      around = around->getParent();
    return around == variable.getDeclContext() ||
           (kernelOf(target).capturesVariable(&variable) &&
            !variable.getType().getNonReferenceType()->isPointerType());
  }

  llvm::DenseSet<const DeclContext*> data_regions_;  // whose code stays in the function around them
};

}  // namespace

Consumer mapLambdaReferences(CompilerInstance& compiler) {
  return std::make_unique<LambdaReferences>(compiler);
}

}  // namespace ferry::driver
