#include "compiler/passes/common/blocks_to_stack.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

constexpr uint64_t kLargestBlock = 1024;
const llvm::Align kHeapAlignment(16);

bool calls(const llvm::User& user, llvm::StringRef name) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&user);
  return call && calleeOf(*call) && calleeOf(*call)->getName() == name;
}

bool isSmall(const llvm::CallInst& allocation) {
  auto at_most = [](llvm::Value* value, uint64_t most) {
    auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
    return constant && !constant->isZero() && constant->getZExtValue() <= most;
  };
  return at_most(allocation.getArgOperand(0), kLargestBlock) &&
         (allocation.arg_size() == 1 ||
          at_most(allocation.getArgOperand(1), kHeapAlignment.value()));
}

bool onlyAccesses(llvm::Use& use) {
  llvm::User* user = use.getUser();
  if (llvm::isa<llvm::StoreInst>(user))
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  auto* call = llvm::dyn_cast<llvm::CallInst>(user);
  if (!call) return llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user);
  if (!call->isArgOperand(&use)) return false;
  unsigned index = call->getArgOperandNo(&use);
  return call->doesNotCapture(index) &&
         (call->hasFnAttr(llvm::Attribute::NoFree) || call->onlyReadsMemory(index) ||
          call->paramHasAttr(index, llvm::Attribute::NoFree));
}

struct Block {
  llvm::CallInst* allocation;
  std::vector<llvm::CallInst*> releases;
  std::vector<llvm::CallInst*> users;
};

// Nothing if the address may get out of sight, or outlive the next run of the allocation.
std::optional<Block> follow(llvm::CallInst& allocation, const HeapFunctions& heap,
                            const llvm::LoopInfo& loops) {
  Block block{.allocation = &allocation};
  llvm::SetVector<llvm::Value*> pointers;
  pointers.insert(&allocation);
  for (size_t next = 0; next < pointers.size(); next++) {
    for (llvm::Use& use : pointers[next]->uses()) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (llvm::isa<llvm::PHINode>(user) && loops.isLoopHeader(user->getParent()) &&
          loops.getLoopFor(user->getParent())->contains(&allocation))
        return std::nullopt;
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user))
        pointers.insert(user);
      else if (calls(*user, heap.release))
        block.releases.push_back(llvm::cast<llvm::CallInst>(user));
      else if (!onlyAccesses(use))
        return std::nullopt;
      else if (auto* call = llvm::dyn_cast<llvm::CallInst>(user))
        block.users.push_back(call);
    }
  }
  return block;
}

void moveToStack(const Block& block) {
  llvm::CallInst& allocation = *block.allocation;
  uint64_t bytes = llvm::cast<llvm::ConstantInt>(allocation.getArgOperand(0))->getZExtValue();
  llvm::Value* space = stackSpace(*allocation.getFunction(), bytes, kHeapAlignment, "temporary");
  llvm::Value* variable = space->stripPointerCasts();
  llvm::IRBuilder<>(&allocation).CreateLifetimeStart(variable);
  for (llvm::CallInst* user : block.users) user->setTailCall(false);
  for (llvm::CallInst* release : block.releases) {
    if (release->getArgOperand(0) == &allocation) {
      llvm::IRBuilder<>(release).CreateLifetimeEnd(variable);
      release->eraseFromParent();
      continue;
    }
    llvm::Value* other = llvm::IRBuilder<>(release).CreateICmpNE(release->getArgOperand(0), space);
    release->moveBefore(
        llvm::SplitBlockAndInsertIfThen(other, release->getIterator(), false)->getIterator());
  }
  replaceAndErase(allocation, space);
}

}  // namespace

bool moveBlocksToStack(llvm::Function& function, const HeapFunctions& heap) {
  std::vector<llvm::CallInst*> small = instructionsIn<llvm::CallInst>(function);
  std::erase_if(small, [&](auto* call) { return !calls(*call, heap.allocate) || !isSmall(*call); });
  if (small.empty() || function.hasOptNone()) return false;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal order(&function);
  if (llvm::containsIrreducibleCFG<llvm::BasicBlock*>(order, loops)) return false;
  std::vector<Block> blocks;
  for (llvm::CallInst* allocation : small)
    if (std::optional<Block> block = follow(*allocation, heap, loops)) blocks.push_back(*block);
  for (const Block& block : blocks) moveToStack(block);
  return !blocks.empty();
}

}  // namespace ferry::passes
