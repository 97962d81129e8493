// Each stretch between barriers (see stretches.h) becomes a loop over the threads' numbers:
//
//   a[t] = x[t];                     for (t = 0; t < size; t++) a[t] = x[t];
//   barrier;                  ->
//   y[t] = a[size - 1 - t];          for (t = 0; t < size; t++) y[t] = a[size - 1 - t];
//
// Threads that meet no barrier may not race, so these loops' iterations are independent.
#include "passes/cpu/blocks/thread_loops.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "passes/common/runtime_calls.h"
#include "passes/context.h"
#include "passes/cpu/blocks/thread_guards.h"
#include "passes/cpu/blocks/thread_storage.h"
#include "passes/cpu/blocks/votes.h"
#include "passes/cpu/constructs.h"
#include "passes/cpu/loop_tags.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

// The launching thread works too, on a stack that is usually 8 MiB.
constexpr uint64_t kMostTeamBytes = 2 << 20;
constexpr unsigned kMostGuards = 64;  // each costs time in proportion to the whole function
constexpr uint64_t kShortestRow = 4;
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

// thread / length or thread % length, in any of the ways to write them.
struct RowUse {
  llvm::Instruction* instruction;
  uint64_t length;
  bool is_column;
};

std::optional<RowUse> asRowUse(llvm::Instruction& instruction, const llvm::Value& thread) {
  uint64_t constant = 0;
  if (!match(&instruction,
             m_BinOp(m_ZExtOrSExtOrSelf(m_Specific(&thread)), m_ConstantInt(constant))))
    return std::nullopt;
  using Op = llvm::Instruction;
  switch (instruction.getOpcode()) {
    case Op::SDiv:
    case Op::UDiv: return RowUse{&instruction, constant, false};
    case Op::SRem:
    case Op::URem: return RowUse{&instruction, constant, true};
    case Op::AShr:
    case Op::LShr: return RowUse{&instruction, uint64_t{1} << (constant % 64), false};
    case Op::And:
      if (llvm::isMask_64(constant)) return RowUse{&instruction, constant + 1, true};
      [[fallthrough]];
    default: return std::nullopt;
  }
}

// The uses of the shortest row that a team of known size is a whole number of.
std::vector<RowUse> rowUses(const Stretch& stretch, const llvm::Value& thread) {
  std::vector<RowUse> uses;
  uint64_t size = 0;
  if (!match(stretch.threads.begin, m_Zero()) || !match(stretch.threads.end, m_ConstantInt(size)))
    return uses;
  for (llvm::BasicBlock* block : stretch.blocks) {
    for (llvm::Instruction& instruction : *block) {
      std::optional<RowUse> use = asRowUse(instruction, thread);
      if (!use || use->length < kShortestRow || size % use->length != 0) continue;
      if (!uses.empty() && use->length < uses[0].length) uses.clear();
      if (uses.empty() || use->length == uses[0].length) uses.push_back(*use);
    }
  }
  return uses;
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
  std::vector<RowUse> uses = rowUses(stretch, stretches.thread());
  llvm::IRBuilder<> builder(&stretch.first().front());
  ThreadRange range = stretch.threads;
  if (!uses.empty()) range.end = builder.getInt32(uses[0].length);
  CountedLoop inner = addLoop(*stretch.before, stretch.last(), range, place);
  tag(*inner.back, !stretch.combines);
  llvm::Value* thread = inner.counter;
  builder.SetInsertPoint(&stretch.first().front());
  if (!uses.empty()) {
    llvm::BasicBlock* row = stretch.before->splitBasicBlock(stretch.before->getTerminator(), "row");
    llvm::Value* rows = builder.CreateUDiv(stretch.threads.end, range.end);
    CountedLoop outer = addLoop(*stretch.before, *inner.after, {range.begin, rows}, place);
    llvm::IRBuilder<> in_row(row->getTerminator());
    thread = builder.CreateAdd(in_row.CreateMul(outer.counter, range.end, "", true, true), thread,
                               "", true, true);
    for (const RowUse& use : uses)
      use.instruction->replaceAllUsesWith(builder.CreateZExt(
          use.is_column ? inner.counter : outer.counter, use.instruction->getType(), "", true));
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
  for (unsigned count = 0; count < kMostGuards && separateGuardedCode(stretches, varying); count++)
    varying = hoistTeamValues(stretches);
  if (const llvm::Instruction* branch = voteOnBranches(stretches, varying))
    return {
        fmt::format("at {}, threads may take different ways to a barrier", nameOfLine(*branch))};
  if (keepThreadValues(stretches, varying, most_threads) > kMostTeamBytes)
    return {"its threads keep over 2 MiB across barriers"};
  for (const Stretch& stretch : stretches.all()) wrap(stretch, stretches);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
    if (externalCallee(instruction) == kBarrier) instruction.eraseFromParent();
  return {.unbounded = unbounded};
}

}  // namespace ferry::passes::cpu
