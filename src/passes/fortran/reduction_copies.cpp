#include "passes/fortran/reduction_copies.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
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

// A copy of run-time size that is made in a loop would grow the stack on each round.
bool allFitTheStack(llvm::ArrayRef<llvm::CallInst*> allocations, const Context& context) {
  llvm::DominatorTree dominators(*allocations.front()->getFunction());
  llvm::LoopInfo loops(dominators);
  return llvm::all_of(allocations, [&](llvm::CallInst* call) {
    return constantSize(call) || (!context.arch().isGpu() && !loops.getLoopFor(call->getParent()));
  });
}

llvm::Value* stackSpaceFor(llvm::CallInst& allocation) {
  if (llvm::ConstantInt* bytes = constantSize(&allocation))
    return stackSpace(*allocation.getFunction(), bytes->getZExtValue(), kHeapAlignment, "copy");
  llvm::IRBuilder<> builder(&allocation);
  llvm::AllocaInst* space = builder.CreateAlloca(builder.getInt8Ty(), allocation.getArgOperand(0));
  space->setAlignment(kHeapAlignment);
  return space;
}

}  // namespace

// Which release goes with which allocation is hidden in descriptors, so all move or none does.
void moveReductionCopiesToStack(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module) {
    std::vector allocations = callsInBlocks(function, "malloc", "omp.reduction.neutral");
    std::vector releases = callsInBlocks(function, "free", "omp.reduction.cleanup");
    if (allocations.empty() || allocations.size() != releases.size() ||
        !allFitTheStack(allocations, context))
      continue;
    for (llvm::CallInst* call : allocations) call->replaceAllUsesWith(stackSpaceFor(*call));
    for (llvm::CallInst* call : llvm::concat<llvm::CallInst*>(allocations, releases))
      call->eraseFromParent();
  }
}

}  // namespace ferry::passes
