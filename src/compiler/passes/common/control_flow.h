// Following a function's paths, and adding to them.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {

// The instructions before which code goes that is to run when the function ends.
inline std::vector<llvm::Instruction*> exitsOf(llvm::Function& function) {
  std::vector<llvm::Instruction*> exits;
  for (llvm::BasicBlock& block : function) {
    if (!llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(block.getTerminator())) continue;
    llvm::Instruction* tail_call = block.getTerminatingMustTailCall();
    exits.push_back(tail_call ? tail_call : block.getTerminator());
  }
  return exits;
}

// Returns the place for what is done only if the condition holds, which it seldom does.
inline llvm::Instruction* rarelyIf(llvm::Value* condition, llvm::Instruction* before,
                                   bool goes_on = true) {
  return llvm::SplitBlockAndInsertIfThen(
      condition, before->getIterator(), !goes_on,
      llvm::MDBuilder(before->getContext()).createUnlikelyBranchWeights());
}

// All that can run from `first` up to an instruction that `ends`, both included.
inline llvm::SmallSetVector<llvm::Instruction*, 16> instructionsFrom(
    llvm::Instruction& first, llvm::function_ref<bool(const llvm::Instruction&)> ends) {
  llvm::SmallSetVector<llvm::Instruction*, 16> found;
  found.insert(&first);
  for (size_t index = 0; index < found.size(); index++) {
    llvm::Instruction* current = found[index];
    if (ends(*current)) continue;
    if (!current->isTerminator())
      found.insert(current->getNextNode());
    else
      for (llvm::BasicBlock* next : llvm::successors(current)) found.insert(&next->front());
  }
  return found;
}

}  // namespace ferry::passes
