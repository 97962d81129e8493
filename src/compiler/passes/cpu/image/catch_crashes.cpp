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
