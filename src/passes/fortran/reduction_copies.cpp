#include "passes/fortran/reduction_copies.h"

#include <llvm/IR/InstIterator.h>

#include "passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

const llvm::Align kHeapAlignment(16);

std::vector<llvm::CallInst*> callsInBlocks(llvm::Function& function, llvm::StringRef callee,
                                           llvm::StringRef block_prefix) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (externalCallee(instruction) == callee &&
        instruction.getParent()->getName().starts_with(block_prefix))
      calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
  return calls;
}

llvm::ConstantInt* constantSize(const llvm::CallInst* allocation) {
  return llvm::dyn_cast<llvm::ConstantInt>(allocation->getArgOperand(0));
}

}  // namespace

// Which release goes with which allocation is hidden in descriptors, so all move or none does.
void moveReductionCopiesToStack(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) {
    std::vector allocations = callsInBlocks(function, "malloc", "omp.reduction.neutral");
    std::vector releases = callsInBlocks(function, "free", "omp.reduction.cleanup");
    if (allocations.size() != releases.size() || !llvm::all_of(allocations, constantSize)) continue;
    for (llvm::CallInst* call : allocations)
      call->replaceAllUsesWith(
          stackSpace(function, constantSize(call)->getZExtValue(), kHeapAlignment, "copy"));
    for (llvm::CallInst* call : llvm::concat<llvm::CallInst*>(allocations, releases))
      call->eraseFromParent();
  }
}

}  // namespace ferry::passes
