// For a GPU, Clang 22 refuses or miscompiles a reduction over an array whose length is known only
// at run time. A copy for each of a GPU's threads would not fit anyway. So the item leaves its
// clause, and the construct's uses of the array are marked.
// compiler/passes/gpu/reductions/reduce_in_place.h then turns the updates into atomic ones of the
// original.
#include <clang/AST/DeclOpenMP.h>
#include <clang/Basic/TargetInfo.h>

#include "abi/reduced_array.h"
#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;
using abi::ArrayOperation;

// The variable or member that the expression names.
const ValueDecl* declarationIn(const Expr* expression) {
  expression = expression->IgnoreParens();
  if (const auto* member = dyn_cast<MemberExpr>(expression))
    return isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()) ? member->getMemberDecl()
                                                                      : nullptr;
  const VarDecl* variable = variableIn(expression);
  if (const auto* stand_in = dyn_cast_or_null<OMPCapturedExprDecl>(variable))
    return stand_in->getInit() ? declarationIn(stand_in->getInit()->IgnoreImpCasts()) : variable;
  return variable ? variable->getCanonicalDecl() : nullptr;
}

std::optional<ArrayOperation> operationOf(const OMPReductionClause& clause) {
  using enum ArrayOperation;
  DeclarationName name = clause.getNameInfo().getName();
  switch (name.getCXXOverloadedOperator()) {
    case OO_Plus:
    case OO_Minus: return Add;
    case OO_Star: return Multiply;
    case OO_Amp: return And;
    case OO_Pipe: return Or;
    case OO_Caret: return Xor;
    case OO_AmpAmp: return Both;
    case OO_PipePipe: return Either;
    default: break;
  }
  if (name.getAsString() == "min") return Min;
  if (name.getAsString() == "max") return Max;
  return std::nullopt;
}

class VariableReductions : public CodeVisitor {
 public:
  explicit VariableReductions(CompilerInstance& compiler)
      : CodeVisitor(compiler, SystemHeaders::Visit), ast_(compiler.getASTContext()) {}

 private:
  bool TraverseStmt(Stmt* code) override {
    size_t outer = marked_.size();
    if (auto* directive = dyn_cast_or_null<OMPExecutableDirective>(code);
        directive && directive->Data)
      for (OMPClause*& clause : directive->Data->getClauses())
        if (auto* reduction = dyn_cast<OMPReductionClause>(clause))
          clause = withoutVariableItems(*reduction, *directive);
    CodeVisitor::TraverseStmt(code);
    marked_.resize(outer);
    return true;
  }

  OMPClause* withoutVariableItems(OMPReductionClause& clause, OMPExecutableDirective& directive) {
    if (clause.getModifier() == OMPC_REDUCTION_inscan) return &clause;
    std::vector<Expr*> items, copies, lefts, rights, combiners;
    llvm::SmallVector<bool> are_private;
    for (auto [item, copy, left, right, combiner, is_private] :
         llvm::zip(clause.varlist(), clause.privates(), clause.lhs_exprs(), clause.rhs_exprs(),
                   clause.reduction_ops(), clause.private_var_reduction_flags())) {
      const ValueDecl* array = declarationIn(arrayOf(item));
      if (llvm::is_contained(marked_, array)) continue;  // by a construct around this one
      if (array && copy->getType()->isVariablyModifiedType()) {
        mark(*array, ast_.getBaseElementType(copy->getType()), *combiner, clause, directive);
        continue;
      }
      items.push_back(item);
      copies.push_back(copy);
      lefts.push_back(left);
      rights.push_back(right);
      combiners.push_back(combiner);
      are_private.push_back(is_private);
    }
    if (items.size() == clause.varlist_size()) return &clause;
    // This does nothing but declare the names that stand for class members.
    if (items.empty())
      return OMPFirstprivateClause::Create(ast_, {}, {}, {}, {}, {}, {}, clause.getPreInitStmt());
    return OMPReductionClause::Create(
        ast_, clause.getBeginLoc(), clause.getLParenLoc(), clause.getModifierLoc(),
        clause.getColonLoc(), clause.getEndLoc(), clause.getModifier(), items,
        clause.getQualifierLoc(), clause.getNameInfo(), copies, lefts, rights, combiners, {}, {},
        {}, clause.getPreInitStmt(), clause.getPostUpdateExpr(), are_private,
        clause.getOriginalSharingModifier());
  }

  void mark(const ValueDecl& array, QualType element, const Expr& combiner,
            const OMPReductionClause& clause, OMPExecutableDirective& directive) {
    marked_.push_back(&array);
    std::optional<ArrayOperation> operation = operationOf(clause);
    // A declared reduction calls its combiner. A sum of complex numbers is one of their parts.
    bool is_declared = isa<CallExpr>(combiner) && !isComplexClass(element);
    if (is_declared || (!element->isRealType() && operation != ArrayOperation::Add))
      operation.reset();
    if (element->isBooleanType() && operation == ArrayOperation::Add)
      operation = ArrayOperation::Or;
    // Host code comes here too, so it is the link that refuses an operation that it does not know.
    int code = operation ? static_cast<int>(*operation) : -1;
    forEachSlotOfCode(*directive.children().begin(), [&](Stmt*& slot) {
      if (auto* use = dyn_cast<Expr>(slot);
          use && declarationIn(use) == &array && !isa<ParenExpr>(use))
        slot = marked(*use, code, element->isUnsignedIntegerOrEnumerationType());
    });
  }

  static bool isComplexClass(QualType type) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    return record && record->isInStdNamespace() && record->getName() == "complex";
  }

  // An array becomes *mark(&array), and a pointer *&(T*){mark(pointer)}, so that each is an lvalue.
  Expr* marked(Expr& use, int operation, bool is_unsigned) {
    SourceLocation where = use.getExprLoc();
    AstBuilder build(ast_, where);
    QualType type = use.getType();
    auto unary = [&](UnaryOperatorKind kind, Expr* operand, QualType result, ExprValueKind value) {
      return UnaryOperator::Create(ast_, operand, kind, result, value, OK_Ordinary, where, false,
                                   {});
    };
    Expr* address = type->isPointerType()
                        ? build.convert(&use, type.getUnqualifiedType(), CK_LValueToRValue)
                        : unary(UO_AddrOf, &use, ast_.getPointerType(type), VK_PRValue);
    Expr* call = build.callSymbol(abi::kReducedArray, ast_.VoidPtrTy,
                                  {build.convert(address, ast_.VoidPtrTy, CK_BitCast),
                                   build.number(static_cast<uint32_t>(operation), ast_.IntTy),
                                   build.number(is_unsigned, ast_.IntTy)});
    address = build.convert(call, address->getType(), CK_BitCast);
    if (!type->isPointerType()) return unary(UO_Deref, address, type, VK_LValue);
    return new (ast_) CompoundLiteralExpr(where, ast_.getTrivialTypeSourceInfo(type), type,
                                          VK_LValue, address, /*fileScope=*/false);
  }

  ASTContext& ast_;
  std::vector<const ValueDecl*> marked_;
};

}  // namespace

Consumer reduceVariableArraysInPlace(CompilerInstance& compiler) {
  // Clang would refuse the clause for NVIDIA, whose GPUs have had variable stack frames since 2021.
  compiler.getTarget().VLASupported = true;
  return std::make_unique<VariableReductions>(compiler);
}

}  // namespace ferry::driver
