#include "compiler/passes/cpu/vectors/long_rows.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/vectors/lane_cost.h"
#include "compiler/passes/cpu/vectors/vector_math.h"
#include "compiler/passes/cpu/vectors/vector_variants.h"
#include "compiler/passes/cpu/vectors/widen_loop.h"

namespace ferry::passes::cpu {
namespace {

constexpr size_t kMostAccesses = 6;  // each pair needs a test

// Null unless the access steps from element to element in this loop.
const llvm::SCEV* startOfRow(llvm::Instruction& access, const llvm::Loop& loop,
                             llvm::ScalarEvolution& evolution) {
  const auto* series = llvm::dyn_cast<llvm::SCEVAddRecExpr>(
      evolution.getSCEV(llvm::getLoadStorePointerOperand(&access)));
  const auto* step = series ? llvm::dyn_cast<llvm::SCEVConstant>(series->getOperand(1)) : nullptr;
  return step && series->getLoop() == &loop && step->getAPInt() == bytesOf(access)
             ? series->getStart()
             : nullptr;
}

// Returns its loads and stores, if it touches memory in no other way than along such rows.
std::optional<std::vector<llvm::Instruction*>> rowsOf(const llvm::Loop& loop,
                                                      llvm::ScalarEvolution& evolution) {
  if (loop.getNumBlocks() != 1) return std::nullopt;
  std::vector<llvm::Instruction*> rows;
  for (llvm::Instruction& step : *loop.getHeader()) {
    if (!step.mayReadOrWriteMemory()) continue;
    if (!llvm::getLoadStorePointerOperand(&step) || !startOfRow(step, loop, evolution) ||
        (!rows.empty() && bytesOf(step) != bytesOf(*rows[0])))
      return std::nullopt;
    rows.push_back(&step);
  }
  return rows.size() <= kMostAccesses ? std::optional(rows) : std::nullopt;
}

bool isLongRow(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  auto has_vector_form = [](const llvm::Instruction& step) { return offeredVectorMath(step); };
  return !hasTag(loop, kIndependentTag) && !hasTag(loop, "llvm.loop.isvectorized") &&
         llvm::any_of(*loop.getHeader(), has_vector_form) && rowsOf(loop, evolution);
}

// The lanes keep the order of one iteration's accesses, so a row may be read and written in place.
// It may not partly overlap another.
bool widen(llvm::Loop& loop, LoopAnalyses& analyses) {
  LanePlan plan(loop, analyses);
  auto is_ordered = [](const LaneReduction& reduction) { return reduction.ordered; };
  if (!plan.obstacle().empty() || llvm::none_of(plan.reductions(), is_ordered)) return false;
  unsigned lanes = lanesWorthUsing(plan, vectorBytes(*loop.getHeader()->getParent()));
  if (lanes == 0) return false;
  std::vector<llvm::Instruction*> rows = plan.accesses();
  LoopWidener widener(plan);
  llvm::IRBuilder<>& builder = widener.setup();
  auto start = [&](llvm::Instruction* access) {
    return builder.CreatePtrToInt(widener.expand(startOfRow(*access, loop, analyses.evolution)),
                                  builder.getInt64Ty());
  };
  llvm::Value* limit = widener.trips();
  for (llvm::Instruction* store : llvm::make_filter_range(rows, llvm::IsaPred<llvm::StoreInst>)) {
    for (llvm::Instruction* other : rows) {
      llvm::Value* distance = builder.CreateBinaryIntrinsic(
          llvm::Intrinsic::abs, builder.CreateSub(start(store), start(other)), builder.getFalse());
      llvm::Value* overlaps =
          builder.CreateICmpULT(builder.CreateSub(distance, builder.getInt64(1)),
                                builder.getInt64(lanes * bytesOf(*store) - 1));
      limit = builder.CreateSelect(overlaps, builder.getInt64(0), limit);
    }
  }
  widener.addStage(lanes, limit);
  widener.finish();
  return true;
}

}  // namespace

const llvm::SCEV* lengthOfRows(const LanePlan& plan) {
  llvm::ScalarEvolution& evolution = plan.analyses().evolution;
  const llvm::SCEV* length = nullptr;
  for (const llvm::Loop* inner : plan.loop().getSubLoops()) {
    if (!rowsOf(*inner, evolution)) return nullptr;
    if (isLongRow(*inner, evolution)) length = evolution.getBackedgeTakenCount(inner);
  }
  return length && !llvm::isa<llvm::SCEVCouldNotCompute>(length) &&
                 evolution.isLoopInvariant(length, &plan.loop()) &&
                 llvm::SCEVExpander(evolution, "lanes").isSafeToExpand(length)
             ? length
             : nullptr;
}

std::vector<SourceLocation> widenLongRows(llvm::Function& function, Context& context) {
  std::vector<llvm::BasicBlock*> headers;
  LoopAnalyses before(function);
  for (const llvm::Loop* loop : before.loops.getLoopsInPreorder())
    if (isLongRow(*loop, before.evolution)) headers.push_back(loop->getHeader());
  std::vector<SourceLocation> places;
  for (llvm::BasicBlock* header : headers) {
    runLlvmPasses(function, context, "loop-simplify,lcssa");
    LoopAnalyses analyses(function);
    if (widen(*analyses.loops.getLoopFor(header), analyses))
      places.push_back(locationOf(*header->getTerminator()));
  }
  return places;
}

}  // namespace ferry::passes::cpu
