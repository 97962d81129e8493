// Clang 22 moves a variable that a GPU's threads share off the stack, and mishandles a C++
// reference to one. If the region got it by value, Clang stores the value's address in the value's
// place; for a team's private copy it makes room for only a pointer. It acts on notes in the
// tree, so those go for references. compiler/passes/gpu/memory/share_variables.h moves whatever
// other threads need.
#include <clang/AST/Attr.h>

#include "compiler/clang/ast_tools.h"
#include "compiler/clang/code_visitor.h"
#include "compiler/clang/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;

class CopiedReferences : public CodeVisitor {
 public:
  explicit CopiedReferences(CompilerInstance& compiler)
      : CodeVisitor(compiler, SystemHeaders::Visit) {}

 private:
  bool VisitCapturedStmt(CapturedStmt* region) override {
    for (auto [capture, field] :
         llvm::zip(region->captures(), region->getCapturedRecordDecl()->fields()))
      if (capture.capturesVariableByCopy() &&
          capture.getCapturedVar()->getType()->isReferenceType())
        field->dropAttr<OMPCaptureKindAttr>();
    return true;
  }

  bool VisitOMPExecutableDirective(OMPExecutableDirective* directive) override {
    for (const auto* clause : directive->getClausesOfKind<OMPPrivateClause>())
      keepOnStack(clause->varlist(), clause->private_copies());
    for (const auto* clause : directive->getClausesOfKind<OMPFirstprivateClause>())
      keepOnStack(clause->varlist(), clause->private_copies());
    for (const auto* clause : directive->getClausesOfKind<OMPLastprivateClause>())
      keepOnStack(clause->varlist(), clause->private_copies());
    for (const auto* clause : directive->getClausesOfKind<OMPReductionClause>())
      keepOnStack(clause->varlist(), clause->privates());
    return true;
  }

  template <typename Items, typename Copies>
  static void keepOnStack(Items items, Copies copies) {
    for (auto [item, copy] : llvm::zip(items, copies))
      if (const VarDecl* original = variableIn(arrayOf(item));
          variableIn(copy) && original && original->getType()->isReferenceType())
        const_cast<VarDecl*>(variableIn(copy))->dropAttr<OMPReferencedVarAttr>();
  }
};

}  // namespace

Consumer keepCopiedReferences(CompilerInstance& compiler) {
  return std::make_unique<CopiedReferences>(compiler);
}

}  // namespace ferry::driver
