// Takes the linked device code, and lists its target regions in context.kernels(), each with its
// source line. The IR stays as it is. Later passes note there what they decide about each kernel,
// and the image carries that to the runtime.
#include "compiler/passes/common/find_kernels.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/passes/common/source_files.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// The name ends in _lLINE, or in _lLINE_COUNT for a second region on the same line.
uint32_t lineInName(llvm::StringRef name) {
  uint32_t line = 0;
  name.rsplit("_l").second.consumeInteger(10, line);
  return line;
}

}  // namespace

void findKernels(llvm::Module& module, Context& context) {
  if (!context.kernels().empty()) return;  // ferry-opt has found them
  for (llvm::Function& function : module) {
    if (!openmp::isKernel(function)) continue;
    const llvm::DISubprogram* source = function.getSubprogram();
    context.kernels().push_back({.name = function.getName().str(),
                                 .file = source ? fileOf(*source) : "",
                                 .line = lineInName(function.getName()),
                                 .parameters = static_cast<uint32_t>(function.arg_size())});
  }
}

}  // namespace ferry::passes
