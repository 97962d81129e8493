// A Clang plug-in for the `dispatch` construct, which Clang 22 checks and then cannot compile. Just
// before code generation it picks the variant, and restates the construct as
//
//   {
//     #pragma omp taskwait depend(...)
//     __ferry_dispatch_begin();
//     __ferry_dispatch_device(DEVICE);
//     ... NOVARIANTS ? base(p) : NOCONTEXT ? base(p)
//         : variant(__ferry_dispatch_pointer(p), __ferry_dispatch_interop()) ...
//     __ferry_dispatch_end();
//   }
//
// without the parts that its clauses do not need. runtime/core/interop/dispatch.cpp has the
// functions.
#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Sema/Sema.h>

#include <vector>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;
using llvm::omp::TraitProperty;
using Traits = std::vector<TraitProperty>;

// Clang has moved a clause's expression into a helper variable, which only directives declare.
template <typename Clause>
Expr* expressionOf(const OMPDispatchDirective& directive, Expr* (Clause::*get)() const) {
  const auto* clause = directive.getSingleClause<Clause>();
  if (!clause) return nullptr;
  Expr* expression = (clause->*get)();
  auto* name = dyn_cast<DeclRefExpr>(expression->IgnoreImpCasts());
  auto* helper = name ? dyn_cast<OMPCapturedExprDecl>(name->getDecl()) : nullptr;
  return helper ? helper->getInit() : expression;
}

// The rewriting of one construct.
class Rewrite {
 public:
  Rewrite(CompilerInstance& compiler, OMPDispatchDirective& directive, Traits traits)
      : compiler_(compiler),
        ast_(compiler.getASTContext()),
        directive_(directive),
        where_(directive.getBeginLoc()),
        build_(ast_, where_),
        traits_(std::move(traits)) {
    traits_.push_back(TraitProperty::construct_dispatch_dispatch);
  }

  Stmt* result() {
    Stmt* body = releasedBody();
    replaceCall(body);
    std::vector<Stmt*> steps;
    std::vector<OMPClause*> dependences;
    llvm::copy_if(directive_.clauses(), std::back_inserter(dependences),
                  llvm::IsaPred<OMPDependClause>);
    if (!dependences.empty())
      steps.push_back(OMPTaskwaitDirective::Create(ast_, where_, where_, dependences));
    Expr* device = expressionOf(directive_, &OMPDeviceClause::getDevice);
    bool framed = device || appends_;
    if (framed) steps.push_back(callRuntime("begin", ast_.VoidTy));
    if (device)
      steps.push_back(
          callRuntime("device", ast_.VoidTy, build_.convert(device, ast_.LongTy, CK_IntegralCast)));
    steps.push_back(body);
    if (framed) steps.push_back(callRuntime("end", ast_.VoidTy));
    return CompoundStmt::Create(ast_, steps, {}, where_, directive_.getEndLoc());
  }

 private:
  // The body, with its variables named as the code around the construct names them.
  Stmt* releasedBody() {
    auto* region = cast<CapturedStmt>(directive_.getAssociatedStmt());
    Stmt* body = region->getCapturedStmt();
    forEachSlot(body, [&](Stmt*& slot) {
      auto* inside = dyn_cast<DeclRefExpr>(slot);
      if (!inside) return;
      for (Expr* captured : region->capture_inits()) {
        auto* outside = dyn_cast_or_null<DeclRefExpr>(captured);
        if (outside && outside->getDecl() == inside->getDecl())
          inside->DeclRefExprBits.RefersToEnclosingVariableOrCapture =
              outside->refersToEnclosingVariableOrCapture();
      }
    });
    return body;
  }

  void replaceCall(Stmt*& body) {
    forEachSlot(body, [&](Stmt*& slot) {
      auto* call = dyn_cast<CallExpr>(slot);
      if (call && call->getExprLoc() == directive_.getTargetCallLoc()) slot = choice(call);
    });
  }

  // Clang refuses the construct if a variant applies even without it, so either clause means the
  // base function.
  Expr* choice(CallExpr* base) {
    const OMPDeclareVariantAttr* variant = bestVariant(*base->getDirectCallee());
    Expr* chosen = variant ? callVariant(*base, *variant) : base;
    for (Expr* condition : {expressionOf(directive_, &OMPNocontextClause::getCondition),
                            expressionOf(directive_, &OMPNovariantsClause::getCondition)})
      if (condition) chosen = select(condition, base, chosen);
    return chosen;
  }

  const OMPDeclareVariantAttr* bestVariant(const FunctionDecl& base) {
    std::vector<const OMPDeclareVariantAttr*> variants;
    llvm::SmallVector<llvm::omp::VariantMatchInfo, 2> selectors;
    for (const FunctionDecl* declaration : base.redecls())
      for (const auto* variant : declaration->specific_attrs<OMPDeclareVariantAttr>()) {
        variants.push_back(variant);
        variant->getTraitInfos()->getAsVariantMatchInfo(ast_, selectors.emplace_back());
      }
    TargetOMPContext context(ast_, [](StringRef) {}, nullptr, traits_, -1);
    int best = llvm::omp::getBestVariantMatchForContext(selectors, context);
    return best < 0 ? nullptr : variants[best];
  }

  Expr* callVariant(CallExpr& base, const OMPDeclareVariantAttr& variant) {
    Expr* name = variant.getVariantFuncRef()->IgnoreParenImpCasts();
    if (auto* address = dyn_cast<UnaryOperator>(name)) name = address->getSubExpr();
    auto* function = cast<FunctionDecl>(cast<DeclRefExpr>(name)->getDecl());
    compiler_.getSema().MarkFunctionReferenced(where_, function);
    if (isa<CXXOperatorCallExpr>(base)) return reject("an operator; call a named function", &base);
    if (!variant.adjustArgsNeedDeviceAddr().empty())
      return reject("need_device_addr; pass a pointer, with need_device_ptr", &base);

    std::vector<Expr*> arguments = adjustedArguments(base, variant);
    auto* member = dyn_cast<MemberExpr>(base.getCallee()->IgnoreParens());
    if (!member) return build_.call(function, arguments, base.getType(), base.getValueKind());
    Expr* callee = MemberExpr::CreateImplicit(ast_, member->getBase(), member->isArrow(), function,
                                              ast_.BoundMemberTy, VK_PRValue, OK_Ordinary);
    return CXXMemberCallExpr::Create(ast_, callee, arguments, base.getType(), base.getValueKind(),
                                     where_, {});
  }

  std::vector<Expr*> adjustedArguments(CallExpr& base, const OMPDeclareVariantAttr& variant) {
    std::vector<Expr*> arguments(base.getArgs(), base.getArgs() + base.getNumArgs());
    for (Expr* item : variant.adjustArgsNeedDevicePtr()) {
      auto* parameter =
          cast<ParmVarDecl>(cast<DeclRefExpr>(item->IgnoreParenImpCasts())->getDecl());
      Expr*& argument = arguments[parameter->getFunctionScopeIndex()];
      if (isDevicePointer(*argument)) continue;
      if (!argument->isPRValue() || !argument->getType()->isPointerType()) {
        reject("need_device_ptr on this parameter; pass a pointer by value", argument);
        continue;
      }
      Expr* host = build_.convert(argument, ast_.VoidPtrTy, CK_BitCast);
      argument = build_.convert(callRuntime("pointer", ast_.VoidPtrTy, host), argument->getType(),
                                CK_BitCast);
    }
    for (size_t i = 0; i < variant.appendArgs_size(); i++) {
      arguments.insert(arguments.begin() + base.getDirectCallee()->getNumParams(),
                       callRuntime("interop", ast_.VoidPtrTy));
      appends_ = true;
    }
    return arguments;
  }

  bool isDevicePointer(const Expr& argument) const {
    auto declarationOf = [](const Expr* expression) -> const Decl* {
      return expression->IgnoreParenImpCasts()->getReferencedDeclOfCallee();
    };
    const Decl* passed = declarationOf(&argument);
    for (const auto* clause : directive_.getClausesOfKind<OMPIsDevicePtrClause>())
      for (const Expr* item : clause->varlist())
        if (passed && declarationOf(item) == passed) return true;
    return false;
  }

  Expr* select(Expr* condition, Expr* yes, Expr* no) {
    return new (ast_) ConditionalOperator(condition, where_, yes, where_, no, yes->getType(),
                                          yes->getValueKind(), OK_Ordinary);
  }

  Expr* callRuntime(const std::string& suffix, QualType result, ArrayRef<Expr*> arguments = {}) {
    return build_.callSymbol("__ferry_dispatch_" + suffix, result, arguments);
  }

  Expr* reject(StringRef what, Expr* at) {
    DiagnosticsEngine& diagnostics = compiler_.getDiagnostics();
    diagnostics.Report(
        at->getExprLoc(),
        diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "'dispatch' does not support %0"))
        << what;
    return at;
  }

  CompilerInstance& compiler_;
  ASTContext& ast_;
  OMPDispatchDirective& directive_;
  SourceLocation where_;
  AstBuilder build_;
  Traits traits_;
  bool appends_ = false;
};

class Dispatches : public CodeVisitor {
 public:
  explicit Dispatches(CompilerInstance& compiler) : CodeVisitor(compiler, SystemHeaders::Skip) {}

 private:
  bool TraverseStmt(Stmt* statement) override {
    if (!statement) return true;
    size_t outer_traits = traits_.size();
    if (auto* directive = dyn_cast<OMPExecutableDirective>(statement)) enter(*directive);
    for (Stmt*& child : statement->children()) rewrite(child);
    if (auto* region = dyn_cast<CapturedStmt>(statement)) {
      Stmt*& body = statementOf(*region);
      if (rewrite(body)) region->getCapturedDecl()->setBody(body);
    }
    DynamicRecursiveASTVisitor::TraverseStmt(statement);
    traits_.resize(outer_traits);
    return true;
  }

  void enter(const OMPExecutableDirective& directive) {
    OpenMPDirectiveKind kind = directive.getDirectiveKind();
    auto add = [&](bool applies, TraitProperty trait) {
      if (applies) traits_.push_back(trait);
    };
    add(isOpenMPTargetExecutionDirective(kind), TraitProperty::construct_target_target);
    add(isOpenMPTeamsDirective(kind), TraitProperty::construct_teams_teams);
    add(isOpenMPParallelDirective(kind), TraitProperty::construct_parallel_parallel);
    add(isOpenMPWorksharingDirective(kind), TraitProperty::construct_for_for);
    add(isOpenMPSimdDirective(kind), TraitProperty::construct_simd_simd);
  }

  bool rewrite(Stmt*& slot) {
    auto* directive = dyn_cast_or_null<OMPDispatchDirective>(slot);
    if (directive) slot = Rewrite(compiler_, *directive, traits_).result();
    return directive != nullptr;
  }

  Traits traits_;
};

}  // namespace

Consumer compileDispatch(CompilerInstance& compiler) {
  return std::make_unique<Dispatches>(compiler);
}

}  // namespace ferry::driver
