// Small tools for changing Clang's tree after it has been checked.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtOpenMP.h>

namespace ferry::driver {

using SlotVisitor = llvm::function_ref<void(clang::Stmt*&)>;

// Visits each place in a tree that holds a statement, children first, so that the visitor can
// replace it. It does not enter a lambda's body or a construct's region.
void forEachSlot(clang::Stmt*& slot, SlotVisitor visit);
// The same, but it enters those too. It leaves out clauses, and what regions and lambdas capture.
void forEachSlotOfCode(clang::Stmt*& slot, SlotVisitor visit);

// The place that holds the statement of a construct's region.
clang::Stmt*& statementOf(clang::CapturedStmt& region);

struct NewCapture {
  bool by_value = false;
  bool from_region = false;  // the code around the region has captured the variable too
};

// The region with one more variable, to be put in its place.
clang::CapturedStmt* withCapture(clang::CapturedStmt& region, clang::VarDecl& variable,
                                 NewCapture how);

// The region of a target construct that becomes its kernel.
clang::CapturedStmt& kernelOf(const clang::OMPExecutableDirective& target);
// Has a region that captures the variable do so by reference, and those of the rest of its
// directive.
void passByReference(clang::VarDecl& variable, clang::CapturedStmt& region);

// The variable that the expression is the name of; null if it is anything else.
const clang::VarDecl* variableIn(const clang::Stmt* expression);
// `a` for a[1][0:n].
const clang::Expr* arrayOf(const clang::Expr* item);

// Builds checked expressions, all at one place in the source.
class AstBuilder {
 public:
  AstBuilder(clang::ASTContext& ast, clang::SourceLocation where) : ast_(ast), where_(where) {}

  clang::Expr* number(uint64_t value, clang::QualType type) const;
  clang::DeclRefExpr* name(clang::ValueDecl* declaration, bool is_captured = false) const;
  clang::Expr* convert(clang::Expr* value, clang::QualType type, clang::CastKind kind) const;
  clang::Expr* call(clang::FunctionDecl* function, llvm::ArrayRef<clang::Expr*> arguments,
                    clang::QualType type, clang::ExprValueKind kind) const;
  // Declares the function from the types given.
  clang::Expr* callSymbol(llvm::StringRef symbol, clang::QualType result,
                          llvm::ArrayRef<clang::Expr*> arguments = {}) const;
  clang::CompoundStmt* block(llvm::ArrayRef<clang::Stmt*> statements) const;

 private:
  clang::ASTContext& ast_;
  clang::SourceLocation where_;
};

}  // namespace ferry::driver
