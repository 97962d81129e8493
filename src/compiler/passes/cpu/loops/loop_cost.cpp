#include "compiler/passes/cpu/loops/loop_cost.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>
#include <cmath>

#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/cpu/loops/loop_tags.h"

namespace ferry::passes::cpu {
namespace {

constexpr double kUnknown = INFINITY, kDivision = 8, kAtomic = 40, kMathCall = 100;

double costOfCall(const llvm::CallBase& call) {
  if (llvm::isAssumeLikeIntrinsic(&call)) return 0;
  if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(block->getLength());
    return length ? 1 + static_cast<double>(length->getZExtValue()) / 4 : kUnknown;
  }
  llvm::StringRef name = externalCallee(call);
  if (name.empty() || !call.doesNotAccessMemory()) return kUnknown;
  return isMathCall(call) ? kMathCall : name.contains("sqrt") ? 2 * kDivision : 2;
}

double costOf(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return costOfCall(*call);
  if (instruction.isAtomic()) return kAtomic;
  if (instruction.getOpcode() == llvm::Instruction::FRem) return kMathCall;
  return instruction.getOpcode() == llvm::Instruction::FDiv ? kDivision : 1;
}

// How often the block runs in one iteration of `outer`.
double repeats(const llvm::BasicBlock& block, const llvm::Loop& outer, LoopAnalyses& analyses) {
  double count = 1;
  for (const llvm::Loop* loop = analyses.loops.getLoopFor(&block); loop != &outer;
       loop = loop->getParentLoop()) {
    unsigned trips = analyses.evolution.getSmallConstantMaxTripCount(loop);
    count *= trips != 0 ? trips : kUnknown;
  }
  return count;
}

IterationCost costOf(const llvm::Loop& loop, LoopAnalyses& analyses) {
  double instructions = 0, bytes = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    double block_cost = 1, count = repeats(*block, loop, analyses);
    for (const llvm::Instruction& instruction : *block) {
      block_cost += costOf(instruction);
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      if (store && analyses.loops.getLoopFor(block) == &loop &&
          !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(store->getPointerOperand())))
        bytes += store->getDataLayout().getTypeStoreSize(store->getAccessType()).getFixedValue();
    }
    instructions += count * block_cost;
  }
  return {instructions < UINT32_MAX ? static_cast<uint32_t>(instructions) : 0,
          static_cast<uint32_t>(bytes)};
}

}  // namespace

size_t lengthOf(const llvm::Loop& loop) {
  size_t length = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) length += block->size();
  return length;
}

unsigned bytesOf(const llvm::Instruction& instruction) {
  llvm::Type* type = llvm::isa<llvm::StoreInst>(instruction) ? instruction.getOperand(0)->getType()
                                                             : instruction.getType();
  return instruction.getDataLayout().getTypeAllocSize(type).getFixedValue();
}

bool isMathCall(const llvm::Instruction& instruction) {
  llvm::StringRef name = externalCallee(instruction);
  if (!name.consume_front("llvm.")) return !name.empty();
  return startsWithAny(name,
                       {"sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "pow", "ldexp"});
}

IterationCost iterationCost(llvm::Function& function) {
  LoopAnalyses analyses(function);
  IterationCost most;
  bool known = true;
  for (const llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!hasTag(*loop, kIterationsTag)) continue;
    IterationCost cost = costOf(*loop, analyses);
    known &= cost.instructions != 0;
    most = {std::max(most.instructions, cost.instructions),
            std::max(most.written_bytes, cost.written_bytes)};
  }
  if (!known) most.instructions = 0;
  return most;
}

}  // namespace ferry::passes::cpu
