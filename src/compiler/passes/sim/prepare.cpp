// Takes the GPU's finished IR, and does what the vendor's code generator would do first: it drops
// what is only listed as used, and lowers variadic functions. Each function's fixed-size locals
// then come first in it, so that later passes can split any block.
#include "compiler/passes/sim/prepare.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/common/locals.h"
#include "compiler/passes/common/optimize.h"

namespace ferry::passes::sim {

void prepare(llvm::Module& module, Context& context) {
  // Clang keeps a static variable alive through its address, which a shared one will not have.
  llvm::removeFromUsedLists(module, [](llvm::Constant*) { return true; });
  runLlvmPasses(module, context, "globaldce");
  // A GPU's va_list is a plain pointer, which the host's calling convention would not fill.
  llvm::ModuleAnalysisManager analyses;
  llvm::ExpandVariadicsPass(llvm::ExpandVariadicsMode::Lowering).run(module, analyses);
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) hoistLocals(function.getEntryBlock());
}

}  // namespace ferry::passes::sim
