// Takes Flang's reductions of arrays, which get each thread's copy from the heap even if its size
// is constant, and puts the copies on the stack. There later passes see that they are private; a
// GPU's heap could not hold them all anyway. common/blocks_to_stack.h cannot do this: the copies
// may be large, and hide in descriptors.
#include "compiler/passes/fortran/reduction_copies.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

const llvm::Align kHeapAlignment(16);
// A name, since LLVM drops a variable's metadata when its size turns out to be constant.
constexpr llvm::StringLiteral kVariableCopy = "ferry.reduction.copy";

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

// Only a core's stack can grow, and nothing would shrink it between the rounds of a loop.
bool canMove(llvm::CallInst* allocation, const Options& options) {
  if (constantSize(allocation)) return true;
  if (options.arch.isGpu() || options.opt_level == 0 || options.sanitize) return false;
  llvm::DominatorTree dominators(*allocation->getFunction());
  return !llvm::LoopInfo(dominators).getLoopFor(allocation->getParent());
}

llvm::Value* stackCopy(llvm::CallInst& allocation) {
  if (const llvm::ConstantInt* size = constantSize(&allocation))
    return stackSpace(*allocation.getFunction(), size->getZExtValue(), kHeapAlignment, "copy");
  llvm::IRBuilder<> builder(&allocation);
  llvm::AllocaInst* copy =
      builder.CreateAlloca(builder.getInt8Ty(), allocation.getArgOperand(0), kVariableCopy);
  copy->setAlignment(kHeapAlignment);
  return copy;
}

}  // namespace

// Which release goes with which allocation is hidden in descriptors, so all move or none does.
void moveReductionCopiesToStack(llvm::Module& module, Context& context) {
  auto can_move = [&](llvm::CallInst* call) { return canMove(call, context.options()); };
  for (llvm::Function& function : module) {
    std::vector allocations = callsInBlocks(function, "malloc", "omp.reduction.neutral");
    std::vector releases = callsInBlocks(function, "free", "omp.reduction.cleanup");
    if (allocations.size() != releases.size() || !llvm::all_of(allocations, can_move)) continue;
    for (llvm::CallInst* call : allocations) call->replaceAllUsesWith(stackCopy(*call));
    for (llvm::CallInst* call : llvm::concat<llvm::CallInst*>(allocations, releases))
      call->eraseFromParent();
  }
}

bool isVariableReductionCopy(const llvm::AllocaInst& local) {
  return local.getName().starts_with(kVariableCopy);
}

}  // namespace ferry::passes
