// Each stretch between barriers (see stretches.h) becomes a loop over the threads' numbers:
//
//   a[t] = x[t];                     for (t = 0; t < size; t++) a[t] = x[t];
//   barrier;                  ->
//   y[t] = a[size - 1 - t];          for (t = 0; t < size; t++) y[t] = a[size - 1 - t];
//
// Threads that meet no barrier may not race, so these loops' iterations are independent.
#include "compiler/passes/cpu/blocks/thread_loops.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/context.h"
#include "compiler/passes/cpu/blocks/strided_loops.h"
#include "compiler/passes/cpu/blocks/thread_guards.h"
#include "compiler/passes/cpu/blocks/thread_index.h"
#include "compiler/passes/cpu/blocks/thread_storage.h"
#include "compiler/passes/cpu/blocks/votes.h"
#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::cpu {
namespace {

// The launching thread works too, on a stack that is usually 8 MiB.
constexpr uint64_t kMostTeamBytes = 2 << 20;
constexpr unsigned kMostCuts = 32;  // each costs time in proportion to the whole function
constexpr unsigned kShortLoop = 256;

bool isUnbounded(const Stretches& stretches) {
  LoopAnalyses analyses(stretches.function());
  for (const llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    unsigned trips = analyses.evolution.getSmallConstantMaxTripCount(loop);
    if (stretches.of(loop->getHeader()) && (trips == 0 || trips > kShortLoop)) return true;
  }
  return llvm::any_of(llvm::instructions(stretches.function()), [](llvm::Instruction& one) {
    return llvm::isa<llvm::CallBase>(one) && externalCallee(one).empty();
  });
}

// The stretch's threads, as the shortest rows that its code takes them for, if it does.
Threads asRows(const Stretch& stretch, const Stretches& stretches) {
  if (!stretches.hasAllThreads(stretch)) return stretch.threads;
  uint32_t shortest = UINT32_MAX;
  for (llvm::BasicBlock* block : stretch.blocks)
    for (llvm::Instruction& instruction : *block)
      if (std::optional<RowUse> use = asRowUse(instruction, stretches))
        shortest = std::min(shortest, use->length);
  return shortest == UINT32_MAX ? stretch.threads : allInRows(stretches, shortest);
}

llvm::DebugLoc placeOf(const Stretch& stretch) {
  llvm::DebugLoc place;
  for (const llvm::BasicBlock* block : stretch.blocks) {
    for (const llvm::Instruction& instruction : *block) {
      if (!instruction.getDebugLoc() || instruction.getDebugLoc().getLine() == 0) continue;
      if (instruction.mayWriteToMemory() && !instruction.isLifetimeStartOrEnd())
        return instruction.getDebugLoc();
      place = instruction.getDebugLoc();
    }
  }
  return place;
}

struct CountedLoop {
  llvm::PHINode* counter;
  llvm::BasicBlock* after;
  llvm::Instruction* back;
};

// The loop's body is all that lies from the end of `before` to the end of `last`.
CountedLoop addLoop(llvm::BasicBlock& before, llvm::BasicBlock& last, ThreadRange range,
                    const llvm::DebugLoc& place) {
  llvm::BasicBlock* body = before.getSingleSuccessor();
  llvm::BasicBlock* after = last.splitBasicBlock(last.getTerminator(), "threads.done");
  llvm::BasicBlock* header = before.splitBasicBlock(before.getTerminator(), "threads");
  header->getTerminator()->eraseFromParent();
  last.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(header);
  builder.SetCurrentDebugLocation(place);
  llvm::PHINode* counter = builder.CreatePHI(builder.getInt32Ty(), 2, "thread");
  builder.CreateCondBr(builder.CreateICmpSLT(counter, range.end), body, after);
  builder.SetInsertPoint(&last);
  counter->addIncoming(range.begin, &before);
  counter->addIncoming(builder.CreateAdd(counter, builder.getInt32(1), "", true, true), &last);
  return {counter, after, builder.CreateBr(header)};
}

// Unrolling before the vectorisers have seen the loop would leave them nothing to work on.
void tag(llvm::Instruction& back, bool independent) {
  llvm::LLVMContext& context = back.getContext();
  llvm::SmallVector<llvm::Metadata*> tags = {nullptr};
  for (const char* name : {kIterationsTag, kThreadsTag, kNoUnrollingTag})
    tags.push_back(llvm::MDNode::get(context, llvm::MDString::get(context, name)));
  if (independent)
    tags.push_back(llvm::MDNode::get(context, llvm::MDString::get(context, kIndependentTag)));
  llvm::MDNode* id = llvm::MDNode::getDistinct(context, tags);
  id->replaceOperandWith(0, id);
  back.setMetadata(llvm::LLVMContext::MD_loop, id);
}

// A kernel that takes its threads as rows gets a loop over those too. Along a row its addresses
// are consecutive.
void wrap(const Stretch& stretch, const Stretches& stretches) {
  if (llvm::all_of(stretch.blocks, [](const llvm::BasicBlock* block) {
        return block->size() == 1 && block->getSingleSuccessor();
      }))
    return;
  llvm::DebugLoc place = placeOf(stretch);
  Threads threads = asRows(stretch, stretches);
  CountedLoop inner = addLoop(*stretch.before, stretch.last(), threads.along, place);
  tag(*inner.back, !stretch.combines);
  llvm::Value* thread = inner.counter;
  if (threads.row_length != 0) {
    stretch.before->splitBasicBlock(stretch.before->getTerminator(), "row");
    CountedLoop outer = addLoop(*stretch.before, *inner.after, threads.rows, place);
    llvm::IRBuilder<> builder(&stretch.first().front());
    llvm::Value* length = builder.getInt32(threads.row_length);
    thread = builder.CreateAdd(builder.CreateMul(outer.counter, length, "", true, true), thread, "",
                               true, true);
    for (llvm::BasicBlock* block : stretch.blocks) {
      for (llvm::Instruction& instruction : *block) {
        std::optional<RowUse> use = asRowUse(instruction, stretches);
        if (!use || use->length != threads.row_length) continue;
        instruction.replaceAllUsesWith(builder.CreateZExt(
            use->is_column ? inner.counter : outer.counter, instruction.getType(), "", true));
      }
    }
  }
  for (llvm::BasicBlock* block : stretch.blocks)
    for (llvm::Instruction& instruction : *block)
      instruction.replaceUsesOfWith(&stretches.thread(), thread);
}

}  // namespace

ThreadLoops loopOverThreads(llvm::Argument& thread, llvm::Value& size, uint32_t most_threads) {
  llvm::Function& function = *thread.getParent();
  Stretches stretches(function, thread, size);
  if (!stretches.complete()) return {"a thread may never come to the end of the region"};
  bool unbounded = isUnbounded(stretches);
  PhiSet varying = hoistTeamValues(stretches);
  for (unsigned cuts = 0; cuts < kMostCuts && claimStridedLoop(stretches, varying); cuts++)
    varying = hoistTeamValues(stretches);
  for (unsigned cuts = 0; cuts < 2 * kMostCuts && separateGuardedCode(stretches, varying); cuts++)
    varying = hoistTeamValues(stretches);
  if (const llvm::Instruction* branch = voteOnBranches(stretches, varying))
    return {
        fmt::format("at {}, threads may take different ways to a barrier", nameOfLine(*branch))};
  if (keepThreadValues(stretches, varying, most_threads) > kMostTeamBytes)
    return {"its threads keep over 2 MiB across barriers"};
  for (const Stretch& stretch : stretches.all()) wrap(stretch, stretches);
  openmp::eraseCalls(openmp::callsOf(function, Entry::Barrier));
  return {.unbounded = unbounded};
}

}  // namespace ferry::passes::cpu
