#include "compiler/passes/cpu/vectors/outer_loops.h"

#include <algorithm>
#include <bit>

#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/vectors/long_rows.h"
#include "compiler/passes/cpu/vectors/row_tiles.h"
#include "compiler/passes/cpu/vectors/vector_math.h"
#include "compiler/passes/cpu/vectors/widen_loop.h"

namespace ferry::passes::cpu {
namespace {

// Enough independent operations to hide the latency of one, in half of AVX2's registers.
constexpr unsigned kAccumulators = 8;
constexpr unsigned kGatheredLanes = 8, kTiledLanes = 16, kFewTiledLanes = 4;
constexpr unsigned kLongRow = 64;  // from here on, the lanes go along the row instead
constexpr unsigned kMostLanes = 64;

// What the inner loops of a planned loop do in each lane.
struct InnerWork {
  unsigned carried = 0;  // varying values that one inner loop carries, at most
  unsigned element_bytes = 4;
  unsigned operations = 0;
  bool gathers = false;
  double rows = 0;  // that each lane reads along in one inner loop, at most
  bool has_parallel_loop = false;
  bool calls_library = false;       // once for each lane, idle or not
  bool ordered_arithmetic = false;  // so the inner loop could not be vectorised itself

  explicit InnerWork(const LanePlan& plan) {
    llvm::SmallVector<llvm::Loop*, 4> loops = plan.loop().getLoopsInPreorder();
    for (const llvm::Loop* inner : llvm::drop_begin(loops)) {
      unsigned count = 0;
      for (const llvm::PHINode& phi : inner->getHeader()->phis())
        count += notePhi(plan, *inner, phi);
      carried = std::max(carried, count);
      has_parallel_loop |= hasTag(*inner, kIndependentTag);
    }
    llvm::DenseMap<const llvm::Loop*, double> rows_in;
    for (const llvm::Instruction* access : plan.accesses()) {
      const llvm::Loop* inner = plan.analyses().loops.getLoopFor(access->getParent());
      if (inner == &plan.loop()) continue;
      gathers |= !plan.isConsecutive(*access);
      element_bytes = std::max(element_bytes, bytesOf(*access));
      if (unsigned step = plan.isConsecutive(*access) ? 0 : stepAlongRow(*access, plan))
        rows = std::max(rows, rows_in[inner] += 1.0 * bytesOf(*access) / step);
    }
    for (const llvm::BasicBlock* block : plan.loop().blocks()) {
      for (const llvm::Instruction& instruction : *block) {
        operations += plan.isVarying(&instruction);
        calls_library |= plan.isVarying(&instruction) && isMathCall(instruction) &&
                         !offeredVectorMath(instruction);
      }
    }
  }

  bool notePhi(const LanePlan& plan, const llvm::Loop& inner, const llvm::PHINode& phi) {
    if (!plan.isVarying(&phi) || !phi.getType()->isFloatingPointTy()) return false;
    element_bytes = std::max(element_bytes, bytesOf(phi));
    const auto* update =
        llvm::dyn_cast<llvm::FPMathOperator>(phi.getIncomingValueForBlock(inner.getLoopLatch()));
    ordered_arithmetic |= !update || !update->hasAllowReassoc();
    return true;
  }
};

}  // namespace

bool prepareRows(llvm::BasicBlock& header) {
  LoopAnalyses analyses(*header.getParent());
  llvm::Loop& loop = *analyses.loops.getLoopFor(&header);
  if (loop.isInnermost()) return false;
  LanePlan plan(loop, analyses);
  return plan.obstacle().empty() && !plan.repeatsAny() && !plan.needsMasks() &&
         InnerWork(plan).ordered_arithmetic && !lengthOfRows(plan) && unrollRows(plan);
}

unsigned widenOuterLoop(const LanePlan& plan, unsigned vector_bytes) {
  InnerWork work(plan);
  if (plan.repeatsAny()) return 0;
  if (work.gathers && !work.ordered_arithmetic) return 0;
  if (plan.needsMasks() && (work.calls_library || work.has_parallel_loop)) return 0;
  if (plan.needsMasks() && work.gathers) return widenIfCheaper(plan, vector_bytes);
  unsigned one_register = vector_bytes / work.element_bytes;
  unsigned registers = std::bit_floor(std::max(kAccumulators / std::max(work.carried, 1U), 1U));
  registers = std::min(registers, work.operations > 200  ? 1U
                                  : work.operations > 40 ? 2U
                                                         : kAccumulators);
  if (plan.needsMasks()) registers = std::min(registers, 2U);  // more lanes would idle more
  unsigned lanes = std::min(registers * one_register, kMostLanes);
  // A sum along one row waits for each addition, and more rows at once fill the time.
  bool has_room = work.rows > 0 && (work.rows <= 1 || vector_bytes >= 64) && work.operations <= 200;
  if (work.gathers) lanes = has_room ? kTiledLanes : kGatheredLanes;
  LoopWidener widener(plan);
  llvm::Value* limit = widener.trips();
  if (const llvm::SCEV* length = work.gathers ? lengthOfRows(plan) : nullptr) {
    llvm::IRBuilder<>& builder = widener.setup();
    llvm::Value* is_long =
        builder.CreateICmpUGE(builder.CreateFreeze(widener.expand(length)),
                              llvm::ConstantInt::get(length->getType(), kLongRow - 1));
    limit = builder.CreateSelect(is_long, builder.getInt64(0), limit);
  }
  widener.addStage(lanes, limit);
  if (work.gathers && lanes == kTiledLanes)
    widener.addStage(kFewTiledLanes, limit);
  else if (lanes >= 4 * one_register)
    widener.addStage(one_register, widener.trips());
  widener.finish();
  return lanes;
}

}  // namespace ferry::passes::cpu
