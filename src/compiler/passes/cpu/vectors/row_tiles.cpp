#include "compiler/passes/cpu/vectors/row_tiles.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <map>

#include "compiler/passes/cpu/loops/loop_cost.h"

namespace ferry::passes::cpu {
namespace {

constexpr int64_t kTileBytes = 16;
// In a longer loop the loads are not what takes the time.
constexpr size_t kLongestUnrolled = 40;
constexpr size_t kFarthestNeighbour = 200;  // in instructions

// 0 unless it is a load that lanes would gather, of a size that has tiles.
int64_t gatheredBytes(const llvm::Instruction& access, const LanePlan& plan) {
  if (!llvm::isa<llvm::LoadInst>(access) || !plan.isVarying(&access) ||
      plan.isConsecutive(access) || plan.arrays().arrayOf(access))
    return 0;
  int64_t bytes = bytesOf(access);
  return bytes >= 4 && !access.getType()->isPointerTy() ? bytes : 0;
}

unsigned copiesForTile(const llvm::Loop& loop, const LanePlan& plan) {
  if (loop.getNumBlocks() != 1 || lengthOf(loop) > kLongestUnrolled) return 1;
  int64_t shortest = kTileBytes;
  for (llvm::Instruction& step : *loop.getHeader()) {
    if (step.mayHaveSideEffects() || isMathCall(step)) return 1;
    if (int64_t bytes = gatheredBytes(step, plan); bytes != 0 && stepAlongRow(step, plan) == bytes)
      shortest = std::min(shortest, bytes);
  }
  return kTileBytes / shortest;
}

}  // namespace

unsigned stepAlongRow(const llvm::Instruction& access, const LanePlan& plan) {
  auto* address = const_cast<llvm::Value*>(llvm::getLoadStorePointerOperand(&access));
  const auto* series =
      llvm::dyn_cast<llvm::SCEVAddRecExpr>(plan.analyses().evolution.getSCEV(address));
  if (!series || series->getLoop() == &plan.loop() ||
      series->getLoop() != plan.analyses().loops.getLoopFor(access.getParent()))
    return 0;
  const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(series->getOperand(1));
  return step && step->getAPInt().isPowerOf2() && step->getAPInt().ule(kTileBytes)
             ? step->getAPInt().getZExtValue()
             : 0;
}

bool unrollRows(const LanePlan& plan) {
  std::vector<std::pair<llvm::Loop*, unsigned>> rows;
  llvm::SmallVector<llvm::Loop*, 4> loops = plan.loop().getLoopsInPreorder();
  for (llvm::Loop* inner : llvm::drop_begin(loops))
    if (unsigned copies = copiesForTile(*inner, plan); copies > 1) rows.emplace_back(inner, copies);
  llvm::Function& function = *plan.loop().getHeader()->getParent();
  llvm::TargetTransformInfo any_target(function.getDataLayout());
  llvm::OptimizationRemarkEmitter remarks(&function);
  llvm::AssumptionCache assumptions(function);
  LoopAnalyses& analyses = plan.analyses();
  for (auto [inner, copies] : rows) {
    llvm::UnrollLoopOptions options{};
    options.Count = copies;
    options.Runtime = options.AllowExpensiveTripCount = true;
    llvm::UnrollLoop(inner, options, &analyses.loops, &analyses.evolution, &analyses.dominators,
                     &assumptions, &any_target, &remarks, /*PreserveLCSSA=*/true);
  }
  return !rows.empty();
}

Tile tileFrom(llvm::LoadInst& load, const LanePlan& plan,
              llvm::function_ref<bool(llvm::LoadInst*)> is_taken) {
  int64_t bytes = gatheredBytes(load, plan);
  if (bytes == 0) return {};
  llvm::ScalarEvolution& evolution = plan.analyses().evolution;
  std::map<int64_t, llvm::LoadInst*> by_offset;
  llvm::Instruction* step = &load;
  for (size_t passed = 0; step && !step->mayHaveSideEffects() && passed < kFarthestNeighbour;
       step = step->getNextNode(), passed++) {
    auto* other = llvm::dyn_cast<llvm::LoadInst>(step);
    if (!other || other->getType() != load.getType() || is_taken(other)) continue;
    if (std::optional<llvm::APInt> offset =
            evolution.computeConstantDifference(evolution.getSCEV(other->getPointerOperand()),
                                                evolution.getSCEV(load.getPointerOperand())))
      by_offset.try_emplace(offset->getSExtValue(), other);
  }
  for (int64_t length = kTileBytes; length > bytes; length /= 2) {
    for (int64_t first = 0; first > -length; first -= bytes) {
      Tile tile;
      for (int64_t at = first; at < first + length && by_offset.contains(at); at += bytes)
        tile.push_back(by_offset[at]);
      if (std::ssize(tile) * bytes == length) return tile;
    }
  }
  return {};
}

// Register r gets the rows of lanes r, r + size, and so on. Each round of shuffles then stays
// within 16 bytes, where shuffles are cheapest.
llvm::SmallVector<llvm::Value*, 4> emitTile(llvm::IRBuilder<>& builder, const Tile& tile,
                                            llvm::ArrayRef<llvm::Value*> addresses) {
  int size = static_cast<int>(tile.size()), lanes = static_cast<int>(addresses.size());
  auto* row = llvm::FixedVectorType::get(tile.front()->getType(), size);
  llvm::SmallVector<llvm::Value*, 4> registers;
  for (int first = 0; first < size; first++) {
    llvm::SmallVector<llvm::Value*> rows;
    for (int lane = first; lane < lanes; lane += size)
      rows.push_back(builder.CreateAlignedLoad(row, addresses[lane], tile.front()->getAlign()));
    registers.push_back(rows.size() > 1 ? llvm::concatenateVectors(builder, rows) : rows[0]);
  }
  for (int round = 1; round < size; round *= 2) {
    llvm::SmallVector<llvm::Value*, 4> mixed;
    for (int index = 0; index < size; index++) {
      llvm::SmallVector<int> picks;
      for (int lane = 0; lane < lanes; lane++)
        picks.push_back(lane % 2 * lanes + lane / size * size +
                        (index % 2 * size + lane % size) / 2);
      mixed.push_back(
          builder.CreateShuffleVector(registers[index / 2], registers[(index + size) / 2], picks));
    }
    registers = mixed;
  }
  return registers;
}

}  // namespace ferry::passes::cpu
