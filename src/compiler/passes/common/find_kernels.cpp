#include "compiler/passes/common/find_kernels.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace ferry::passes {
namespace {

// Outlined bodies share the prefix, but are local.
bool isKernel(const llvm::Function& function) {
  return !function.isDeclaration() && !function.hasLocalLinkage() &&
         function.getName().starts_with("__omp_offloading_");
}

// The name ends in _lLINE, or in _lLINE_COUNT for a second region on the same line.
uint32_t lineInName(llvm::StringRef name) {
  uint32_t line = 0;
  name.rsplit("_l").second.consumeInteger(10, line);
  return line;
}

}  // namespace

void findKernels(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module) {
    if (!isKernel(function)) continue;
    const llvm::DISubprogram* source = function.getSubprogram();
    context.kernels().push_back({.name = function.getName().str(),
                                 .file = source ? source->getFilename().str() : "",
                                 .line = lineInName(function.getName()),
                                 .parameters = static_cast<uint32_t>(function.arg_size())});
  }
}

}  // namespace ferry::passes
