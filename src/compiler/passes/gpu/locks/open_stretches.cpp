// serialize_locks.cpp needs the code from locking to unlocking as a stretch with one way in. The
// input has a lock whose code is also reached without it, or that is not unset on every path:
//
//   if (shared) omp_set_lock(l);  work();  if (shared) omp_unset_lock(l);
//
// In the output, a thread that takes the lock goes on in a copy of the code that follows. The copy
// counts the thread's locks, and leads back to the original when none is left.
#include "compiler/passes/gpu/locks/open_stretches.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes {
namespace {

using Waits = llvm::function_ref<bool(const llvm::Instruction&)>;
using Blocks = llvm::SetVector<llvm::BasicBlock*>;

bool endsTurn(const llvm::Instruction& instruction, Waits waits) {
  return llvm::isa<llvm::ReturnInst>(instruction) || waits(instruction);
}

bool reachesRelease(llvm::Instruction& acquire, Waits waits) {
  llvm::SetVector<llvm::Instruction*> starts;
  starts.insert(acquire.getNextNode());
  for (size_t next = 0; next < starts.size(); next++) {
    llvm::Instruction* at = starts[next];
    for (; !at->isTerminator() && !waits(*at); at = at->getNextNode())
      if (lockRoleOf(*at) == LockRole::Release) return true;
    if (!at->isTerminator()) continue;
    for (llvm::BasicBlock* block : llvm::successors(at)) starts.insert(&block->front());
  }
  return false;
}

// Afterwards a turn can end only between two blocks, and only the first block has values
// that others use.
void prepareBlocks(llvm::Function& function, Waits waits) {
  for (llvm::Instruction* instruction : instructionsIn<llvm::Instruction>(function)) {
    llvm::BasicBlock* block = instruction->getParent();
    if (endsTurn(*instruction, waits)) block->splitBasicBlock(instruction);
    if (lockRoleOf(*instruction) != LockRole::None)
      block->splitBasicBlock(instruction->getNextNode());
  }
  for (llvm::PHINode* phi : instructionsIn<llvm::PHINode>(function)) llvm::DemotePHIToStack(phi);
  for (llvm::Instruction* value : instructionsIn<llvm::Instruction>(function)) {
    if (!value->getParent()->isEntryBlock() && value->isUsedOutsideOfBlock(value->getParent()))
      llvm::DemoteRegToStack(*value);
  }
}

Blocks blocksAfter(llvm::BasicBlock& start, Waits waits) {
  Blocks blocks;
  auto add_successors = [&](llvm::BasicBlock* block) {
    for (llvm::BasicBlock* next : llvm::successors(block))
      if (llvm::none_of(*next, [&](llvm::Instruction& each) { return endsTurn(each, waits); }))
        blocks.insert(next);
  };
  add_successors(&start);
  for (size_t next = 0; next < blocks.size(); next++) add_successors(blocks[next]);
  return blocks;
}

class Copier {
 public:
  Copier(llvm::Instruction& acquire, const Blocks& originals)
      : function_(*acquire.getFunction()),
        builder_(acquire.getParent()->getTerminator()),
        held_(stackSpace(function_, sizeof(int32_t), llvm::Align(4), "held")),
        first_jump_(*acquire.getParent()->getTerminator()) {
    for (llvm::BasicBlock* block : originals) {
      llvm::ValueToValueMapTy values;
      copies_[block] = llvm::CloneBasicBlock(block, values, ".locked", &function_);
      llvm::remapInstructionsInBlocks(copies_[block], values);
    }
    for (llvm::BasicBlock* block : originals) link(*copies_[block]);
  }

  // Until this, the original code is as it was.
  StretchEnds enter() {
    builder_.SetInsertPoint(&first_jump_);
    builder_.CreateStore(builder_.getInt32(1), held_);
    leadToCopies(first_jump_);
    return ends_;
  }

 private:
  void link(llvm::BasicBlock& copy) {
    llvm::Instruction* jump = copy.getTerminator();
    auto locking = llvm::find_if(
        copy, [](const llvm::Instruction& each) { return lockRoleOf(each) != LockRole::None; });
    if (locking == copy.end()) return leadToCopies(*jump);
    LockRole role = lockRoleOf(*locking);
    builder_.SetInsertPoint(jump);
    llvm::Value* change =
        role == LockRole::Attempt
            ? builder_.CreateZExt(builder_.CreateIsNotNull(&*locking), builder_.getInt32Ty())
            : llvm::ConstantInt::getSigned(builder_.getInt32Ty(),
                                           role == LockRole::Acquire ? 1 : -1);
    llvm::Value* held =
        builder_.CreateAdd(builder_.CreateLoad(builder_.getInt32Ty(), held_), change);
    builder_.CreateStore(held, held_);
    llvm::BasicBlock* next = jump->getSuccessor(0);
    builder_.CreateCondBr(builder_.CreateIsNull(held), wayOut(*next), wayOn(*next));
    jump->eraseFromParent();
  }

  void leadToCopies(llvm::Instruction& jump) {
    for (unsigned index = 0; index < jump.getNumSuccessors(); index++)
      jump.setSuccessor(index, wayOn(*jump.getSuccessor(index)));
  }

  llvm::BasicBlock* wayOn(llvm::BasicBlock& original) {
    llvm::BasicBlock* copy = copies_.lookup(&original);
    return copy ? copy : wayOut(original);
  }

  llvm::BasicBlock* wayOut(llvm::BasicBlock& original) {
    llvm::BasicBlock*& exit = exits_[&original];
    if (exit) return exit;
    exit = llvm::BasicBlock::Create(function_.getContext(), "unlocked", &function_);
    llvm::IRBuilder<> builder(exit);
    ends_.insert(builder.CreateStore(builder.getInt32(0), held_));
    builder.CreateBr(&original);
    return exit;
  }

  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  llvm::Value* held_;
  llvm::Instruction& first_jump_;
  StretchEnds ends_;
  llvm::DenseMap<llvm::BasicBlock*, llvm::BasicBlock*> copies_, exits_;
};

}  // namespace

LockRole lockRoleOf(const llvm::Instruction& instruction) {
  return llvm::StringSwitch<LockRole>(externalCallee(instruction))
      .Case("__cxa_guard_acquire", LockRole::Acquire)
      .Cases({"__cxa_guard_release", "__ferry_guard_not_taken"}, LockRole::Release)
      .Default(openmp::lockRoleOf(instruction));
}

std::vector<StretchEnds> copyStretches(llvm::ArrayRef<llvm::Instruction*> acquires, Waits waits) {
  std::vector<StretchEnds> ends(acquires.size());
  std::map<size_t, Copier> copies;
  for (auto [index, acquire] : llvm::enumerate(acquires)) {
    if (!reachesRelease(*acquire, waits)) continue;
    if (copies.empty()) prepareBlocks(*acquire->getFunction(), waits);
    copies.try_emplace(index, *acquire, blocksAfter(*acquire->getParent(), waits));
  }
  for (auto& [index, copy] : copies) ends[index] = copy.enter();
  return ends;
}

}  // namespace ferry::passes
