// Takes finished cpu code, and gives the same code with attributes that make a crash happen where
// the runtime can explain it. A frame larger than a page is touched a page at a time as it grows,
// or it could step over the end of the stack into other data. Code that the optimiser has ruled
// out, such as a store through a constant null pointer, traps instead of running into the next
// function.
#include "compiler/passes/cpu/image/catch_crashes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace ferry::passes::cpu {
namespace {

// An empty block that a branch leads to costs nothing if it stays so: a switch needs no range test.
bool needsTrap(const llvm::BasicBlock& block) {
  if (!llvm::isa<llvm::UnreachableInst>(block.getTerminator())) return false;
  if (block.size() == 1) return block.isEntryBlock();
  const auto* call = llvm::dyn_cast<llvm::CallBase>(block.getTerminator()->getPrevNode());
  return !call || !call->doesNotReturn();
}

}  // namespace

void catchCrashes(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("probe-stack", "inline-asm");
    for (llvm::BasicBlock& block : function)
      if (needsTrap(block))
        llvm::IRBuilder<>(block.getTerminator()).CreateIntrinsic(llvm::Intrinsic::trap, {});
  }
}

}  // namespace ferry::passes::cpu
