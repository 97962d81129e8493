#include "compiler/passes/gpu/shapes/batch_loads.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <algorithm>

#include "compiler/passes/common/loop_analyses.h"

namespace ferry::passes {
namespace {

constexpr size_t kLongestBody = 32;
constexpr uint64_t kMostCopies = 4;

// One, where more would only cost registers: a load cannot overtake a write that it may depend on.
uint64_t copiesOf(const llvm::Loop& loop, uint64_t bytes_in_flight) {
  uint64_t loaded = 0;
  size_t instructions = 0;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      llvm::ModRefInfo access = sharedAccessOf(instruction);
      if (llvm::isModSet(access) || ++instructions > kLongestBody) return 1;
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load && llvm::isRefSet(access) && !load->getType()->isPointerTy() &&
          !loop.isLoopInvariant(load->getPointerOperand()))
        loaded += load->getDataLayout().getTypeStoreSize(load->getType());
    }
  }
  return loaded == 0 ? 1 : std::clamp<uint64_t>(bytes_in_flight / loaded, 1, kMostCopies);
}

}  // namespace

void batchLoads(const StridedLoop& strided, uint64_t bytes_in_flight) {
  llvm::DominatorTree dominators(*strided.step->getFunction());
  llvm::LoopInfo loops(dominators);
  llvm::Loop* loop = loops.getLoopFor(strided.step->getParent());
  if (!loop || !loop->isInnermost() || !loop->getLoopPredecessor() || !strided.stepCannotWrap())
    return;
  uint64_t copies = copiesOf(*loop, bytes_in_flight);
  llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", copies);
  if (copies == 1) return;
  // Unless LLVM can see that the stride is positive, it leaves a test between the copies.
  llvm::IRBuilder<> builder(loop->getLoopPredecessor()->getTerminator());
  llvm::Value* one = llvm::ConstantInt::get(strided.stride()->getType(), 1);
  strided.step->setArgOperand(
      1, builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, strided.stride(), one));
}

void batchUnevenLoops(llvm::Function& kernel) {
  LoopAnalyses analyses(kernel);
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    llvm::BasicBlock* exiting = loop->getExitingBlock();
    if (loop->isInnermost() && !loop->isOutermost() && exiting &&
        analyses.evolution.getSmallConstantTripCount(loop) == 0 &&
        llvm::hasUnrollTransformation(loop) == llvm::TM_Unspecified &&
        differsBetweenThreads(exiting->getTerminator()) && copiesOf(*loop, UINT64_MAX) != 1)
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", kMostCopies);
  }
}

}  // namespace ferry::passes
