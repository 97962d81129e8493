// Takes the vector variants of loops whose iterations OpenMP declares independent, which LLVM could
// seldom prove. Tells LLVM's vectoriser so, and itself widens the loops that LLVM would not, or
// would not stream.
#include "compiler/passes/cpu/vectors/use_lanes.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <algorithm>
#include <map>

#include "abi/cpu_runtime.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/loops/spread_loops.h"
#include "compiler/passes/cpu/vectors/binning.h"
#include "compiler/passes/cpu/vectors/independent_loops.h"
#include "compiler/passes/cpu/vectors/lane_cost.h"
#include "compiler/passes/cpu/vectors/long_rows.h"
#include "compiler/passes/cpu/vectors/outer_loops.h"
#include "compiler/passes/cpu/vectors/vector_math.h"
#include "compiler/passes/cpu/vectors/vector_variants.h"
#include "compiler/passes/cpu/vectors/widen_loop.h"

namespace ferry::passes::cpu {
namespace {

constexpr size_t kMostStreams = 4;  // a core has few buffers to collect streamed lines in
constexpr uint64_t kShortestStream = 256;

SourceLocation placeOf(const llvm::Loop& loop) {
  return locationOf(*loop.getLoopLatch()->getTerminator());
}

bool usesVectors(const llvm::Loop& loop) {
  auto is_vector = [](const llvm::Use& operand) { return operand->getType()->isVectorTy(); };
  return llvm::any_of(*loop.getHeader(), [&](const llvm::Instruction& instruction) {
    return llvm::any_of(instruction.operands(), is_vector);
  });
}

bool callsMath(const LanePlan& plan) {
  return llvm::any_of(plan.loop().blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, isMathCall);
  });
}

// The stores of a loop that fills whole arrays which it does not read; else none.
std::vector<llvm::StoreInst*> writeOnlyStreams(const LanePlan& plan) {
  std::vector<llvm::StoreInst*> stores;
  llvm::SmallPtrSet<const llvm::Value*, 8> read;
  for (llvm::Instruction* access : plan.accesses())
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(access))
      stores.push_back(store);
    else
      read.insert(llvm::getUnderlyingObject(access->getOperand(0)));
  auto streams = [&](llvm::StoreInst* store) {
    llvm::ScalarEvolution& evolution = plan.analyses().evolution;
    const auto* series =
        llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(store->getPointerOperand()));
    return series && series->getLoop() == &plan.loop() && bytesOf(*store) == bytesOf(*stores[0]) &&

           plan.analyses().dominators.dominates(store->getParent(), plan.loop().getLoopLatch()) &&
           !read.contains(llvm::getUnderlyingObject(store->getPointerOperand()));
  };
  if (stores.size() > kMostStreams || !llvm::all_of(stores, streams)) return {};
  return stores;
}

// Single iterations lead up to a cache line's boundary, which all the streams must reach together.
void addStreamingStages(LoopWidener& widener, const LanePlan& plan,
                        const std::vector<llvm::StoreInst*>& stores) {
  llvm::IRBuilder<>& builder = widener.setup();
  llvm::Value* piece = stores[0]->getFunction()->getArg(1);
  llvm::Value* wanted = builder.CreateLoad(
      builder.getInt32Ty(),
      builder.CreateConstGEP1_64(builder.getInt8Ty(), piece, offsetof(abi::CpuPiece, streaming)));
  llvm::Value* usable =
      builder.CreateAnd(builder.CreateIsNotNull(wanted),
                        builder.CreateICmpUGE(widener.trips(), builder.getInt64(kShortestStream)));
  unsigned size = bytesOf(*stores[0]);
  llvm::Value* lead = nullptr;
  for (llvm::StoreInst* store : stores) {
    const llvm::SCEV* series = plan.analyses().evolution.getSCEV(store->getPointerOperand());
    llvm::Value* start = builder.CreatePtrToInt(
        widener.expand(llvm::cast<llvm::SCEVAddRecExpr>(series)->getStart()), builder.getInt64Ty());
    if (!lead) lead = builder.CreateAnd(builder.CreateNeg(start), kCacheLineBytes - size);
    llvm::Value* offset = builder.CreateAnd(builder.CreateAdd(start, lead), kCacheLineBytes - 1);
    usable = builder.CreateAnd(usable, builder.CreateIsNull(offset));
  }
  llvm::Value* none = builder.getInt64(0);
  llvm::Value* singles =
      builder.CreateSelect(usable, builder.CreateUDiv(lead, builder.getInt64(size)), none);
  llvm::Value* lines = builder.CreateSelect(usable, widener.trips(), none);
  widener.addStage(1, singles);
  widener.addStage(kCacheLineBytes / size, lines, true);
}

// Returns what was done; empty when the loop is left to LLVM.
std::string widenInnermostLoop(const LanePlan& plan, unsigned vector_bytes) {
  if (!llvm::all_of(plan.accesses(),
                    [&](llvm::Instruction* one) { return plan.isConsecutive(*one); }))
    return {};
  if (plan.needsMasks() && !plan.storesLastValue()) return {};
  // LLVM would only take these if the program promised to have no NaN.
  for (const LaneReduction& reduction : plan.reductions()) {
    if (!reduction.extremum || !reduction.phi->getType()->isFloatingPointTy()) continue;
    LoopWidener widener(plan);
    widener.addStage(4 * vector_bytes / bytesOf(*reduction.phi), widener.trips());
    widener.finish();
    return "reduction kept in vector registers";
  }
  std::vector<llvm::StoreInst*> stores = writeOnlyStreams(plan);
  bool streams = !stores.empty() && plan.reductions().empty() &&
                 stores[0]->getFunction()->hasFnAttribute(kPieceAttribute);
  if (!streams && !plan.storesLastValue()) return {};
  LoopWidener widener(plan);
  if (streams) addStreamingStages(widener, plan, stores);
  // LLVM would test for that store lane by lane.
  if (plan.storesLastValue()) widener.addStage(vector_bytes / 2, widener.trips());
  widener.finish();
  return streams ? "streaming stores when the output outgrows the caches"
                 : "last value kept off the vector path";
}

// Stores that together fill each lane's structure need only shuffles.
bool scatters(const LanePlan& plan) {
  std::map<int64_t, int64_t> bytes_by_spacing;
  for (llvm::Instruction* access : plan.accesses())
    if (llvm::isa<llvm::StoreInst>(access))
      bytes_by_spacing[plan.spacingOf(*access).value_or(INT64_MAX)] += bytesOf(*access);
  return llvm::any_of(bytes_by_spacing,
                      [](const auto& stores) { return stores.second < std::abs(stores.first); });
}

// Returns what was done. A math function is a long chain of operations, and LLVM would have only
// one register of them in flight.
std::string widenIndependentLoop(const LanePlan& plan, unsigned vector_bytes) {
  bool innermost = plan.loop().isInnermost();
  if (unsigned lanes = innermost ? 0 : widenOuterLoop(plan, vector_bytes))
    return fmt::format("{} iterations run side by side through their inner loop", lanes);
  if (unsigned lanes = callsMath(plan) ? widenIfCheaper(plan, vector_bytes) : 0)
    return fmt::format("{} iterations run side by side through their math calls", lanes);
  // LLVM takes AVX-512's scatters for far cheaper than they are.
  if (innermost && vector_bytes >= 64 && scatters(plan) && lanesWorthUsing(plan, vector_bytes) == 0)
    llvm::addStringMetadataToLoop(&plan.loop(), "llvm.loop.isvectorized", 1);
  return innermost && !plan.repeatsAny() ? widenInnermostLoop(plan, vector_bytes) : "";
}

// It may be unrolled from here on. Few vectors a trip keep a whole team's loop short.
void allowUnrolling(llvm::Loop& loop, LoopAnalyses& analyses) {
  constexpr unsigned kLongestRow = 32;
  if (analyses.evolution.getSmallConstantTripCount(&loop) > kLongestRow)
    llvm::addStringMetadataToLoop(&loop, "llvm.loop.interleave.count", 2);
  loop.setLoopID(llvm::makePostTransformationMetadata(loop.getHeader()->getContext(),
                                                      loop.getLoopID(), {kNoUnrollingTag}, {}));
}

void useLanes(llvm::BasicBlock& header, Context& context) {
  llvm::Function& function = *header.getParent();
  LoopAnalyses analyses(function);
  llvm::Loop& loop = *analyses.loops.getLoopFor(&header);
  if (!loop.getLoopLatch()) return;
  if (hasTag(loop, kThreadsTag)) allowUnrolling(loop, analyses);
  SourceLocation where = placeOf(loop);
  bool innermost = loop.isInnermost();
  std::string obstacle = declareIndependent(loop), done;
  if (obstacle.empty()) {
    LanePlan plan(loop, analyses);
    if (plan.obstacle().empty())
      done = widenIndependentLoop(plan, vectorBytes(function));
    else if (!innermost)
      obstacle = plan.obstacle();
  } else if (innermost && widenSubscripts(LanePlan(loop, analyses))) {
    done = "subscripts worked out on vector lanes, ahead of the updates";
  } else if (LaneArrays arrays(loop); !arrays.obstacle().empty()) {
    obstacle = arrays.obstacle();
  } else if (LanePlan plan(loop, analyses, std::move(arrays)); !plan.obstacle().empty()) {
    obstacle = plan.obstacle();
  } else if (unsigned lanes = widenIfCheaper(plan, vectorBytes(function))) {
    done = fmt::format(
        "{} iterations run side by side, each with its own private arrays, calls and atomics",
        lanes);
    obstacle.clear();
  }
  if (!speaksForVariants(function)) return;
  if (!done.empty()) context.remark(where, done);
  if (!obstacle.empty())
    context.missed(where, "iterations not taken as independent lanes: " + obstacle);
}

}  // namespace

void useLanes(llvm::Module& module, Context& context) {
  if (!context.options().vectorize) return;
  for (llvm::Function& function : module) {
    if (vectorBytes(function) == 0 || taggedHeaders(function, kIndependentTag).empty()) continue;
    runLlvmPasses(function, context, "loop(loop-rotate)");
    if (hoistInvariantLoads(function))
      runLlvmPasses(function, context, "loop-mssa(licm),loop(indvars)");
    if (addContiguousVersions(function))
      runLlvmPasses(function, context, "instcombine<no-verify-fixpoint>,loop-simplify,lcssa");
    for (llvm::BasicBlock* header : taggedHeaders(function, kIndependentTag)) {
      if (prepareRows(*header)) runLlvmPasses(function, context, "loop-simplify,lcssa");
      useLanes(*header, context);
      runLlvmPasses(function, context, "mem2reg,loop-simplify,lcssa");
    }
    for (const SourceLocation& where : widenLongRows(function, context))
      if (speaksForVariants(function))
        context.remark(where,
                       "the terms of this sum are worked out on vector lanes, and added in order");
    runLlvmPasses(
        function, context,
        "adce,jump-threading,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)");
  }
}

void reportLanes(llvm::Module& module, Context& context) {
  if (!context.options().remarks && !context.options().missed_remarks) return;
  for (llvm::Function& function : module) {
    if (vectorBytes(function) == 0 || !speaksForVariants(function)) continue;
    llvm::DominatorTree dominators(function);
    llvm::LoopInfo loops(dominators);
    std::map<std::pair<std::string, uint32_t>, bool>
        vectorized;  // a loop may have several versions
    for (const llvm::Loop* loop : loops.getLoopsInPreorder())
      if (loop->isInnermost() && loop->getLoopLatch() && hasTag(*loop, kIterationsTag))
        vectorized[{placeOf(*loop).file, placeOf(*loop).line}] |= usesVectors(*loop);
    for (const auto& [place, yes] : vectorized)
      if (yes)
        context.remark({place.first, place.second}, "iterations run on vector lanes");
      else
        context.missed({place.first, place.second},
                       "iterations stay scalar: they make calls, or reach memory too irregularly");
  }
}

}  // namespace ferry::passes::cpu
