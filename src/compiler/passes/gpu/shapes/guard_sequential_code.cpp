// All threads compute the same values, and so take the same branches, as long as they read the same
// memory. A barrier goes wherever an access could otherwise overtake, or be overtaken by, one of
// another thread: a forward data-flow analysis tracks what has happened since the last barrier.
#include "compiler/passes/gpu/shapes/guard_sequential_code.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/fortran/array_sums.h"
#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes {
namespace {

using Instructions = llvm::DenseSet<llvm::Instruction*>;

enum Access : unsigned { kReadByAll = 1, kWrittenByFirst = 2, kWrittenByAny = 4 };
constexpr unsigned kWritten = kWrittenByFirst | kWrittenByAny;

// Whether every thread can make this call, with the same result and no effect on the others.
bool isSameForAll(llvm::Instruction& instruction) {
  llvm::StringRef callee = externalCallee(instruction);
  if (callee == "omp_get_wtime" || callee == "omp_get_schedule") return false;
  return startsWithAny(callee, {"omp_get_", "omp_in_", "omp_is_", kTeamsArray}) ||
         callee == kBeginRegion || callee == kEndRegion || callee == kReduce ||
         openmp::calls(instruction, {Entry::TeamsInit, Entry::Flush}) ||
         llvm::isa<llvm::FenceInst>(instruction);
}

// Were a call that does not return guarded, the other threads would run off the end of the code.
bool needsGuard(llvm::Instruction& instruction) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call && call->doesNotReturn()) return false;
  return llvm::isModSet(sharedAccessOf(instruction)) && !isSameForAll(instruction);
}

bool hasSharedItem(llvm::Instruction& reduction) {
  return llvm::any_of(reduction.operands(), [](llvm::Value* operand) {
    return operand->getType()->isPointerTy() &&
           !llvm::isa<llvm::AllocaInst, llvm::Function>(objectOf(operand));
  });
}

// The first thread passes its result on through shared memory. Returns the store.
llvm::Instruction* broadcast(llvm::Instruction& instruction) {
  llvm::Type* type = instruction.getType();
  llvm::Constant* slot = addShared(*instruction.getModule(), type,
                                   instruction.getDataLayout().getPrefTypeAlign(type), "broadcast");
  llvm::IRBuilder<> builder(instruction.getNextNode());
  llvm::LoadInst* result = builder.CreateLoad(type, slot);
  instruction.replaceAllUsesWith(result);
  builder.SetInsertPoint(result);
  return builder.CreateStore(&instruction, slot);
}

class BarrierPlacement {
 public:
  BarrierPlacement(llvm::Function& kernel, const Instructions& parallel,
                   const Instructions& guarded)
      : kernel_(kernel), parallel_(parallel), guarded_(guarded) {
    regions_write_ = llvm::any_of(
        parallel, [&](llvm::Instruction* inside) { return accessOf(*inside) == kWrittenByAny; });
  }

  void run() {
    for (bool changed = true; changed;) {
      changed = false;
      for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel_)) {
        unsigned before = at_end_[block];
        changed |= (at_end_[block] |= walk(*block)) != before;
      }
    }
    for (llvm::Instruction* place : barriers_) {
      llvm::IRBuilder<> builder(place);
      blockBarrier(builder);
    }
    for (llvm::Instruction* barrier : needless_) barrier->eraseFromParent();
  }

 private:
  unsigned accessOf(llvm::Instruction& instruction) const {
    if (guarded_.contains(&instruction)) return kWrittenByFirst;
    llvm::ModRefInfo access = sharedAccessOf(instruction);
    if (llvm::isNoModRef(access) || externalCallee(instruction) == kBlockBarrier ||
        isSameForAll(instruction))
      return 0;
    return parallel_.contains(&instruction) && llvm::isModSet(access) ? kWrittenByAny : kReadByAll;
  }

  // The earlier accesses that must be over before this instruction runs.
  unsigned conflictsOf(llvm::Instruction& instruction) const {
    if (parallel_.contains(&instruction)) return 0;
    llvm::StringRef callee = externalCallee(instruction);
    if (callee == kBeginRegion) return kWritten | (regions_write_ ? kReadByAll : 0U);
    if (openmp::calls(instruction, Entry::Flush) || llvm::isa<llvm::FenceInst>(instruction))
      return kWrittenByAny;
    if (accessOf(instruction) == kReadByAll || (callee == kReduce && hasSharedItem(instruction)))
      return kWritten;
    return guarded_.contains(&instruction) ? kReadByAll | kWrittenByAny : 0;
  }

  unsigned walk(llvm::BasicBlock& block) {
    unsigned pending = 0;
    for (llvm::BasicBlock* earlier : llvm::predecessors(&block)) pending |= at_end_.lookup(earlier);
    for (llvm::Instruction& instruction : block) {
      if (pending & conflictsOf(instruction)) barriers_.insert(&instruction);
      llvm::StringRef callee = externalCallee(instruction);
      if (callee == kBlockBarrier && pending == 0) needless_.insert(&instruction);
      if (pending != 0) needless_.erase(&instruction);
      if (barriers_.contains(&instruction) || callee == kBlockBarrier || callee == kReduce)
        pending = 0;
      pending |= accessOf(instruction);
    }
    return pending;
  }

  llvm::Function& kernel_;
  const Instructions& parallel_;
  const Instructions& guarded_;
  bool regions_write_ = false;
  llvm::DenseMap<llvm::BasicBlock*, unsigned> at_end_;
  llvm::SetVector<llvm::Instruction*> barriers_;
  Instructions needless_;
};

void runOnFirstThread(llvm::Instruction& first, llvm::Instruction& last) {
  llvm::IRBuilder<> builder(&first);
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(
      builder.CreateIsNull(threadInBlock(builder)), first.getIterator(), /*Unreachable=*/false);
  end->getParent()->splice(end->getIterator(), first.getParent(), first.getIterator(),
                           std::next(last.getIterator()));
}

}  // namespace

void guardSequentialCode(llvm::Function& kernel) {
  Instructions parallel = parallelCode(kernel), guarded;
  std::vector<std::pair<llvm::Instruction*, llvm::Instruction*>> spans;
  for (llvm::Instruction& instruction : llvm::instructions(kernel))
    if (!parallel.contains(&instruction) && needsGuard(instruction))
      spans.emplace_back(&instruction, &instruction);
  for (auto& [first, last] : spans) {
    if (!first->use_empty()) last = broadcast(*first);
    guarded.insert(first);
    guarded.insert(last);
  }
  BarrierPlacement(kernel, parallel, guarded).run();
  for (auto [first, last] : spans) runOnFirstThread(*first, *last);
}

}  // namespace ferry::passes
