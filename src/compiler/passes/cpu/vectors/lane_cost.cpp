#include "compiler/passes/cpu/vectors/lane_cost.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/vectors/vector_math.h"

namespace ferry::passes::cpu {
namespace {

// In simple instructions.
constexpr double kDivision = 8, kMathCall = 50, kRepeatedCall = 20;
constexpr double kMispredicting = 12;  // on average, for a branch that depends on the data
constexpr double kGatheringOneLane = 1.5, kMovingOneLane = 3, kMaskingOneLane = 4.5,
                 kMaskingABlock = 4;
constexpr double kUnknownTrips = 16;
// What is lost to idle lanes, in a branch and in a loop that they leave one by one.
constexpr double kBranchWaste = 1.5, kLoopWaste = 2;
constexpr double kWorthwhile = 0.75;
// The iterations that do not fill the lanes stay scalar, and a row of threads is often 16 long.
constexpr unsigned kFewestLanes = 8, kMostLanes = 16;

double scalarCost(const LanePlan& plan, const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::PHINode, llvm::GetElementPtrInst, llvm::SExtInst, llvm::ZExtInst>(
          instruction) ||
      llvm::isAssumeLikeIntrinsic(&instruction))
    return 0;
  if (isMathCall(instruction)) return kMathCall;
  const llvm::BasicBlock* block = instruction.getParent();
  if (instruction.isTerminator() && plan.isVarying(&instruction) &&
      !plan.analyses().loops.getLoopFor(block)->isLoopExiting(block))
    return kMispredicting;
  if (plan.isRepeated(instruction)) return kRepeatedCall;
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  bool divides = instruction.getOpcode() == llvm::Instruction::FDiv || instruction.isIntDivRem() ||
                 (intrinsic && intrinsic->getIntrinsicID() == llvm::Intrinsic::sqrt);
  return divides ? kDivision : 1;
}

bool goesLaneByLane(const LanePlan& plan, const llvm::Instruction& instruction) {
  if (llvm::getLoadStorePointerOperand(&instruction)) return !plan.isConsecutive(instruction);
  if (instruction.isIntDivRem())
    return !llvm::isa<llvm::Constant>(instruction.getOperand(1)) ||
           instruction.getType()->isIntegerTy(64);
  return plan.isRepeated(instruction) || instruction.getOpcode() == llvm::Instruction::FRem ||
         (isMathCall(instruction) && !offeredVectorMath(instruction));
}

// For each iteration of the loop.
double laneCost(const LanePlan& plan, const llvm::Instruction& instruction, unsigned lanes) {
  double cost = scalarCost(plan, instruction);
  if (unsigned elements = plan.arrays().elementsToPickFrom(instruction))
    return (plan.isConsecutive(instruction) ? cost : 2.0 * elements) / lanes;
  if (!plan.isVarying(&instruction) || !goesLaneByLane(plan, instruction)) return cost / lanes;
  return cost +
         (llvm::getLoadStorePointerOperand(&instruction) ? kGatheringOneLane : kMovingOneLane) +
         (plan.isConditional(*instruction.getParent()) ? kMaskingOneLane : 0);
}

bool leavesOneByOne(const LanePlan& plan, const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [&](const llvm::BasicBlock* block) {
    return loop.isLoopExiting(block) && plan.isVarying(block->getTerminator());
  });
}

unsigned widestElement(const LanePlan& plan) {
  for (const llvm::BasicBlock* block : plan.loop().blocks())
    for (const llvm::Instruction& instruction : *block)
      if (plan.isVarying(&instruction) && instruction.getType()->isDoubleTy()) return 8;
  return 4;
}

}  // namespace

unsigned lanesWorthUsing(const LanePlan& plan, unsigned vector_bytes) {
  unsigned in_register = vector_bytes / widestElement(plan);
  double scalar = 0, on_lanes = 0;
  for (const llvm::BasicBlock* block : plan.loop().blocks()) {
    const llvm::Loop* own = plan.analyses().loops.getLoopFor(block);
    double count = 1, waste = 1;
    if (plan.isConditional(*block) &&
        !plan.analyses().dominators.dominates(block, own->getLoopLatch()))
      count /= kBranchWaste, waste *= kBranchWaste;
    for (const llvm::Loop* loop = own; loop != &plan.loop(); loop = loop->getParentLoop()) {
      unsigned trips = plan.analyses().evolution.getSmallConstantTripCount(loop);
      count *= trips != 0 ? trips : kUnknownTrips;
      if (leavesOneByOne(plan, *loop)) waste *= kLoopWaste;
    }
    if (plan.isConditional(*block)) on_lanes += count * waste * kMaskingABlock / in_register;
    for (const llvm::Instruction& instruction : *block) {
      double cost = laneCost(plan, instruction, in_register);
      scalar += count * scalarCost(plan, instruction);
      on_lanes += count * cost * (plan.isRepeated(instruction) ? 1 : waste);
    }
  }
  if (on_lanes >= kWorthwhile * scalar) return 0;
  return std::clamp((plan.needsMasks() ? 1 : 2) * in_register, kFewestLanes, kMostLanes);
}

}  // namespace ferry::passes::cpu
