//   first = team * threads * N + thread
//   if (first + (N - 1) * threads < end)  N copies of the body, instruction by instruction
//   else                                  the loop, from `first` in steps of `threads`
//
// Other threads would have run those iterations, so none may depend on another, and the loads of
// all can go before the stores.
#include "compiler/passes/gpu/shapes/widen.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <algorithm>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/shapes/strided_loops.h"

namespace ferry::passes {
namespace {

// An H100 gains nothing from more.
constexpr uint64_t kBytesAtOnce = 16, kMostIterations = 4;
// Beyond these, the registers would cost resident threads.
constexpr uint64_t kMostAccessedBytes = 96, kLongestBody = 80;

bool isRegionMarker(const llvm::Instruction& instruction) {
  return externalCallee(instruction) == kBeginRegion || externalCallee(instruction) == kEndRegion;
}

// A test and one block.
struct StraightLoop {
  explicit StraightLoop(const StridedLoop& strided)
      : dominators(*strided.step->getFunction()), loops(dominators) {
    llvm::Loop* found = loops.getLoopFor(strided.step->getParent());
    if (!found || found->getNumBlocks() != 2 || !found->getLoopPredecessor() ||
        found->getExitingBlock() != found->getHeader() || !found->isLoopInvariant(strided.end()) ||
        !llvm::hasSingleElement(found->getHeader()->phis()) ||
        &found->getHeader()->front() != &strided.index() || !found->getExitBlock()->phis().empty())
      return;
    loop = found;
    for (llvm::BasicBlock* block : loop->blocks())
      for (llvm::Instruction& instruction : *block)
        if (!instruction.isTerminator() && !llvm::isa<llvm::PHINode>(instruction) &&
            &instruction != strided.step)
          body.push_back(&instruction);
  }

  // Whether the kernel has no effect but the body's plain loads and stores of shared data.
  bool isSelfContained(llvm::Function& kernel) const {
    return llvm::all_of(llvm::instructions(kernel), [&](llvm::Instruction& instruction) {
      if (!loop->contains(&instruction))
        return llvm::none_of(instruction.operand_values(),
                             [&](llvm::Value* input) { return !loop->isLoopInvariant(input); }) &&
               (isRegionMarker(instruction) || !llvm::isModSet(sharedAccessOf(instruction)));
      if (!instruction.mayReadOrWriteMemory()) return true;
      return llvm::getLoadStorePointerOperand(&instruction) && !instruction.isAtomic() &&
             !instruction.isVolatile();
    });
  }

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::Loop* loop = nullptr;
  std::vector<llvm::Instruction*> body;
};

// One thread's iterations would share them.
bool hasStackVariables(llvm::Function& kernel) {
  return llvm::any_of(llvm::instructions(kernel), llvm::IsaPred<llvm::AllocaInst>);
}

// Neighbouring threads' accesses to one array are taken to overlap, as in a stencil.
uint32_t iterationsAtOnce(const StridedLoop& strided) {
  llvm::Function& kernel = *strided.step->getFunction();
  StraightLoop straight(strided);
  if (!straight.loop || straight.body.size() > kLongestBody || hasStackVariables(kernel) ||
      !straight.isSelfContained(kernel))
    return 1;
  llvm::DenseSet<std::pair<llvm::Value*, unsigned>> arrays;
  uint64_t loaded = 0, stored = 0, accessed = 0;
  for (llvm::Instruction* access : straight.body) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(access);
    if (!address || !differsBetweenThreads(address)) continue;
    uint64_t bytes = kernel.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(access));
    accessed += bytes;
    if (arrays.insert({objectOf(address), access->getOpcode()}).second)
      (llvm::isa<llvm::LoadInst>(access) ? loaded : stored) += bytes;
  }
  if (accessed == 0) return 1;
  return std::clamp<uint64_t>(
      std::min(kBytesAtOnce / std::max(loaded, stored), kMostAccessedBytes / accessed), 1,
      kMostIterations);
}

void widen(const StridedLoop& strided, uint32_t iterations, uint32_t threads) {
  StraightLoop straight(strided);
  llvm::BasicBlock *header = straight.loop->getHeader(), *exit = straight.loop->getExitBlock();
  llvm::BasicBlock* entry = llvm::InsertPreheaderForLoop(straight.loop, &straight.dominators,
                                                         &straight.loops, nullptr, false);
  llvm::addStringMetadataToLoop(straight.loop, "llvm.loop.unroll.count", 1);
  auto& index = llvm::cast<llvm::PHINode>(strided.index());

  entry->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(entry);
  llvm::Value* end = builder.CreateTrunc(strided.end(), builder.getInt32Ty());
  callRuntime(builder, "__ferry_check_grid_covers", builder.getVoidTy(),
              builder.CreateUDiv(builder.CreateAdd(end, builder.getInt32(iterations - 1)),
                                 builder.getInt32(iterations)));
  llvm::Value* first = builder.CreateZExt(
      builder.CreateNUWAdd(
          builder.CreateNUWMul(blockInGrid(builder), builder.getInt32(threads * iterations)),
          threadInBlock(builder)),
      index.getType());
  auto steps = [&](uint32_t count) {
    return llvm::ConstantInt::get(index.getType(), uint64_t{count} * threads);
  };
  index.setIncomingValueForBlock(entry, first);
  strided.step->setArgOperand(1, steps(1));
  auto* wide = llvm::BasicBlock::Create(builder.getContext(), "wide", entry->getParent(), header);
  builder.CreateCondBr(
      builder.CreateICmpULT(builder.CreateNUWAdd(first, steps(iterations - 1)), strided.end()),
      wide, header);

  builder.SetInsertPoint(wide);
  std::vector<llvm::ValueToValueMapTy> copies(iterations);
  for (auto [number, copy] : llvm::enumerate(copies))
    copy[&index] = builder.CreateAdd(first, steps(number), "", /*HasNUW=*/true, /*HasNSW=*/true);
  for (llvm::Instruction* instruction : straight.body) {
    for (llvm::ValueToValueMapTy& copy : copies) {
      llvm::Instruction* clone = instruction->clone();
      clone->insertInto(wide, wide->end());
      llvm::RemapInstruction(clone, copy,
                             llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals);
      copy[instruction] = clone;
    }
  }
  builder.CreateBr(exit);
  strided.finish();
}

}  // namespace

WideVariant makeWideVariant(llvm::Function& kernel, uint32_t threads, Context& context) {
  llvm::Function* wide = copyOf(kernel);
  if (inlineShortCalls(*wide)) {
    runLlvmPasses(*wide, context, "sroa");
    combineInstructions(*wide, context);
  }
  std::vector<StridedLoop> loops = StridedLoop::allIn(*wide);
  uint32_t iterations = loops.size() == 1 ? iterationsAtOnce(loops.front()) : 1;
  if (iterations == 1) {
    wide->eraseFromParent();
    return {};
  }
  widen(loops.front(), iterations, threads);
  lowerRegionMarkers(*wide);
  return {wide, iterations};
}

}  // namespace ferry::passes
