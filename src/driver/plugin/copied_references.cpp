// A C++ reference to a scalar enters a region by value. If a region inside shares it, Clang 22
// moves it off a GPU's stack, but stores its address there in place of its value. It does so only
// for a capture that says which clause it came from, so that note goes.
// passes/gpu/share_variables.h moves whatever other threads need.
#include <clang/AST/Attr.h>

#include "driver/plugin/code_visitor.h"
#include "driver/plugin/repairs.h"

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
};

}  // namespace

Consumer keepCopiedReferences(CompilerInstance& compiler) {
  return std::make_unique<CopiedReferences>(compiler);
}

}  // namespace ferry::driver
