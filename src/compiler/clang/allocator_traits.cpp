// Clang 22 crashes where a region names the allocator of `uses_allocators(handle(traits))`.
//
// For a GPU it never makes the allocator. A handle there is only its traits, packed, so each use of
// the variable now makes one afresh. Elsewhere it makes it, but the `teams` or `parallel` of a
// combined directive does not capture it, and now does.
#include <clang/Basic/TargetInfo.h>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

class AllocatorTraits : public CodeVisitor {
 public:
  explicit AllocatorTraits(CompilerInstance& compiler)
      : CodeVisitor(compiler, SystemHeaders::Skip), ast_(compiler.getASTContext()) {}

 private:
  bool VisitOMPExecutableDirective(OMPExecutableDirective* target) override {
    for (const auto* clause : target->getClausesOfKind<OMPUsesAllocatorsClause>())
      for (unsigned index = 0; index < clause->getNumberOfAllocators(); index++)
        repair(*target, clause->getAllocatorData(index));
    return true;
  }

  void repair(OMPExecutableDirective& target, const OMPUsesAllocatorsClause::Data& item) {
    auto* handle = const_cast<VarDecl*>(variableIn(item.Allocator->IgnoreParenImpCasts()));
    if (!handle || !item.AllocatorTraits) return;
    if (compiler_.getTarget().getTriple().isGPU())
      return replace(target, handle, *item.AllocatorTraits);
    CapturedStmt* outer = &kernelOf(target);
    for (bool is_first = true; auto* inner = dyn_cast<CapturedStmt>(statementOf(*outer));
         is_first = false) {
      if (!inner->capturesVariable(handle))
        inner = withCapture(*inner, *handle, {.from_region = !is_first});
      outer->getCapturedDecl()->setBody(statementOf(*outer) = inner);
      outer = inner;
    }
  }

  void replace(OMPExecutableDirective& target, VarDecl* handle, const Expr& traits) {
    const VarDecl* table = variableIn(traits.IgnoreParenImpCasts());
    const Expr* values = table ? table->getAnyInitializer() : nullptr;
    if (!values || !values->isConstantInitializer(ast_, /*ForRef=*/false))
      return reject(traits.getExprLoc(),
                    "on a GPU, an allocator's traits must be an array that this file initialises "
                    "with constants; or call omp_init_allocator inside the region");
    forEachSlotOfCode(*target.children().begin(), [&](Stmt*& slot) {
      auto* read = dyn_cast<ImplicitCastExpr>(slot);
      if (read && variableIn(read->getSubExpr()->IgnoreParens()) == handle)
        slot = makeHandle(*read, *const_cast<Expr*>(values));
    });
    // The regions inside still capture it, and for that it needs an address.
    handle->setStorageClass(SC_Static);
  }

  Expr* makeHandle(const Expr& use, Expr& values) {
    AstBuilder build(ast_, use.getExprLoc());
    QualType type = values.getType();
    Expr* table =
        new (ast_) CompoundLiteralExpr(use.getExprLoc(), ast_.getTrivialTypeSourceInfo(type), type,
                                       VK_LValue, &values, /*fileScope=*/false);
    return build.callSymbol(
        "omp_init_allocator", use.getType(),
        {build.number(0, ast_.UnsignedLongTy),
         build.number(ast_.getAsConstantArrayType(type)->getZExtSize(), ast_.IntTy),
         build.convert(table, ast_.getArrayDecayedType(type), CK_ArrayToPointerDecay)});
  }

  ASTContext& ast_;
};

}  // namespace

Consumer passAllocators(CompilerInstance& compiler) {
  return std::make_unique<AllocatorTraits>(compiler);
}

}  // namespace ferry::driver
