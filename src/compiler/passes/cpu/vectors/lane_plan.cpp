#include "compiler/passes/cpu/vectors/lane_plan.h"

#include <fmt/core.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/context.h"
#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/regions/region_effects.h"
#include "compiler/passes/cpu/vectors/vector_math.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

bool fitsLanes(const llvm::Type* type) {
  return type->isFloatTy() || type->isDoubleTy() || type->isPointerTy() ||
         (type->isIntegerTy() &&
          llvm::is_contained({1U, 8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

bool canWiden(const llvm::Instruction& instruction) {
  if (offeredVectorMath(instruction)) return true;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return llvm::isTriviallyVectorizable(call->getIntrinsicID());
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
                   llvm::SelectInst, llvm::FreezeInst, llvm::GetElementPtrInst, llvm::PHINode,
                   llvm::LoadInst, llvm::StoreInst>(instruction);
}

// Lanes take these in turn, as threads might. None may wait for another, which would never come.
bool canRepeat(const llvm::Instruction& instruction) {
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return update->use_empty() && update->getOrdering() == llvm::AtomicOrdering::Monotonic;
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call || llvm::isa<llvm::IntrinsicInst>(call) || canWiden(*call) || call->isInlineAsm() ||
      call->doesNotReturn() || call->canReturnTwice() || call->hasByValArgument())
    return false;
  if (!externalCallee(*call).empty()) return call->doesNotAccessMemory();
  Effects effects = effectsOf(*call);
  return !effects.needs_team && !effects.may_wait;
}

llvm::SmallVector<llvm::Value*> phisOf(llvm::BasicBlock& block) {
  return llvm::SmallVector<llvm::Value*>(llvm::make_pointer_range(block.phis()));
}

}  // namespace

LanePlan::LanePlan(llvm::Loop& loop, LoopAnalyses& analyses, LaneArrays arrays)
    : loop_(loop), analyses_(analyses), arrays_(std::move(arrays)) {
  obstacle_ = examine();
}

std::string LanePlan::examine() {
  const llvm::SCEV* count = analyses_.evolution.getBackedgeTakenCount(&loop_);
  if (!loop_.isLoopSimplifyForm() || loop_.getExitingBlock() != loop_.getLoopLatch() ||
      !loop_.getExitBlock() || llvm::isa<llvm::SCEVCouldNotCompute>(count) ||
      count->getType()->getIntegerBitWidth() > 64 ||
      !llvm::SCEVExpander(analyses_.evolution, "lanes").isSafeToExpand(count))
    return "an iteration may leave the loop";
  for (llvm::PHINode& phi : loop_.getHeader()->phis())
    if (!classifyHeaderPhi(phi)) return "a variable carries a value between iterations";
  llvm::LoopBlocksRPO blocks(&loop_);
  blocks.perform(&analyses_.loops);
  auto is_plain = [](const llvm::Loop* loop) { return loop->isLoopSimplifyForm(); };
  if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(blocks, analyses_.loops) ||
      !llvm::all_of(loop_.getLoopsInPreorder(), is_plain))
    return "it jumps into the middle of an inner loop";
  if (!leavesOnlyKnownValues()) return "a value of the last iteration is used after the loop";
  findVarying();
  for (llvm::BasicBlock* block : loop_.blocks())
    for (llvm::Instruction& instruction : *block)
      if (std::string why = examine(instruction); !why.empty())
        return fmt::format("{} {}", nameOfLine(instruction), why);
  return {};
}

bool LanePlan::classifyHeaderPhi(llvm::PHINode& phi) {
  llvm::ScalarEvolution& evolution = analyses_.evolution;
  if (evolution.isSCEVable(phi.getType())) {
    const auto* series = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&phi));
    if (series && series->getLoop() == &loop_ && series->isAffine()) {
      inductions_.push_back(&phi);
      return llvm::SCEVExpander(evolution, "lanes").isSafeToExpand(series->getOperand(1));
    }
  }
  std::optional<LaneReduction> reduction = asReduction(phi, loop_);
  if (reduction) reductions_.push_back(*reduction);
  return reduction.has_value();
}

bool LanePlan::leavesOnlyKnownValues() const {
  return llvm::all_of(loop_.getExitBlock()->phis(), [&](llvm::PHINode& phi) {
    llvm::Value* value = phi.getIncomingValue(0);
    auto carried = [&](llvm::PHINode& header) {
      return header.getIncomingValueForBlock(loop_.getLoopLatch()) == value;
    };
    return loop_.isLoopInvariant(value) || llvm::any_of(loop_.getHeader()->phis(), carried);
  });
}

bool LanePlan::isConditional(const llvm::BasicBlock& block) const {
  const llvm::BasicBlock* entry = regions_.entryAround(block);
  return entry && (analyses_.loops.getLoopFor(&block) != analyses_.loops.getLoopFor(entry) ||
                   !analyses_.dominators.dominates(&block, regions_.exitOf(*entry)));
}

std::optional<int64_t> LanePlan::spacingOf(const llvm::Instruction& access) const {
  std::optional<Stride> stride = strides_.lookup(llvm::getLoadStorePointerOperand(&access));
  return stride ? std::optional(stride->step) : std::nullopt;
}

// Once lanes part ways, they may bring different values to wherever paths meet.
void LanePlan::findVarying() {
  spreadVarying(phisOf(*loop_.getHeader()));
  for (llvm::BasicBlock* block : loop_.blocks())
    for (llvm::Instruction& instruction : *block)
      if (arrays_.arrayOf(instruction) ||
          (instruction.mayWriteToMemory() && canRepeat(instruction)))
        spreadVarying({&instruction});
  llvm::PostDominatorTree post_dominators(*loop_.getHeader()->getParent());
  for (bool grew = true; grew;) {
    grew = false;
    for (llvm::BasicBlock* block : loop_.blocks())
      if (block != loop_.getLoopLatch() && isVarying(block->getTerminator()))
        grew |= regions_.enclose(*block, analyses_, post_dominators);
    for (llvm::BasicBlock* block : loop_.blocks())
      if (regions_.isMeetingPlace(*block) && !analyses_.loops.isLoopHeader(block))
        spreadVarying(phisOf(*block));
  }
}

// To all that depends on these.
void LanePlan::spreadVarying(llvm::SmallVector<llvm::Value*> pending) {
  varying_.insert_range(pending);
  while (!pending.empty())
    for (llvm::User* user : pending.pop_back_val()->users())
      if (loop_.contains(llvm::cast<llvm::Instruction>(user)) && varying_.insert(user).second)
        pending.push_back(user);
}

std::string LanePlan::examine(llvm::Instruction& instruction) {
  if (&instruction == loop_.getLoopLatch()->getTerminator()) return {};
  if (instruction.getType()->isVoidTy() && llvm::isAssumeLikeIntrinsic(&instruction)) return {};
  if (instruction.isTerminator())
    return llvm::isa<llvm::BranchInst, llvm::SwitchInst>(instruction) ? "" : "may throw or jump";
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      store && !isVarying(store->getPointerOperand()) && !arrays_.arrayOf(*store)) {
    stores_last_value_ = true;
    bool rare =
        isConditional(*store->getParent()) ||
        (needsMasks() && !analyses_.dominators.dominates(store->getParent(), loop_.getLoopLatch()));
    return rare && fitsLanes(store->getAccessType())
               ? ""
               : "stores to the same place in every iteration";
  }
  if (!isVarying(&instruction)) return instruction.mayHaveSideEffects() ? "has a side effect" : "";
  auto fits = [](const llvm::Value* value) { return fitsLanes(value->getType()); };
  if (canRepeat(instruction)) repeated_.insert(&instruction);
  if (!(isRepeated(instruction) ||
        (canWiden(instruction) && !instruction.isAtomic() && !instruction.isVolatile())) ||
      !llvm::all_of(instruction.operand_values(), fits) ||
      !(instruction.getType()->isVoidTy() || fits(&instruction)))
    return "has an operation with no vector form";
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    for (llvm::Use& argument : call->args())
      if (isVarying(argument) && llvm::isVectorIntrinsicWithScalarOpAtArg(
                                     call->getIntrinsicID(), argument.getOperandNo(), nullptr))
        return "has an operation with no vector form";

  llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
  if (!address) return {};
  llvm::Type* type = llvm::getLoadStoreType(&instruction);
  if (type->isIntegerTy(1)) return "keeps a single bit in memory";
  accesses_.push_back(&instruction);
  if (arrays_.arrayOf(instruction)) {
    if (!isVarying(address)) consecutive_.insert(&instruction);
    return {};
  }
  std::optional<Stride> stride = strideOf(address);
  if (stride && stride->step == bytesOf(instruction)) consecutive_.insert(&instruction);
  return {};
}

std::optional<LanePlan::Stride> LanePlan::strideOf(llvm::Value* value) {
  if (!isVarying(value)) return Stride{};
  if (auto known = strides_.find(value); known != strides_.end()) return known->second;
  strides_[value] = std::nullopt;
  std::optional<Stride> stride = strideOfOperation(*llvm::cast<llvm::Instruction>(value));
  if (!value->getType()->isIntOrPtrTy()) return std::nullopt;
  // An idle lane may wrap where the others do not. With signed ints that takes an index of 2^31.
  bool conditional = isConditional(*llvm::cast<llvm::Instruction>(value)->getParent());
  if (stride && conditional)
    stride = Stride{stride->step,
                    stride->no_signed_wrap && value->getType()->getScalarSizeInBits() >= 32, false};
  const auto* series = llvm::dyn_cast<llvm::SCEVAddRecExpr>(analyses_.evolution.getSCEV(value));
  if (series && !conditional && series->getLoop() == &loop_ && series->isAffine())
    if (const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(series->getOperand(1)))
      stride = Stride{step->getAPInt().getSExtValue(),
                      series->hasNoSignedWrap() || (stride && stride->no_signed_wrap),
                      series->hasNoUnsignedWrap() || (stride && stride->no_unsigned_wrap)};
  constexpr int64_t kLargest = 1 << 20;  // keeps the arithmetic on steps from overflowing
  if (stride && (stride->step > kLargest || stride->step < -kLargest)) stride = std::nullopt;
  return strides_[value] = stride;
}

std::optional<LanePlan::Stride> LanePlan::strideOfOperation(llvm::Instruction& instruction) {
  if (auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(&instruction))
    return strideOfArithmetic(*operation);
  if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return strideOfAddress(*address);
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return strideOfInnerPhi(*phi);
  if (!llvm::isa<llvm::SExtInst, llvm::ZExtInst, llvm::TruncInst>(instruction)) return std::nullopt;
  std::optional<Stride> from = strideOf(instruction.getOperand(0));
  if (!from) return std::nullopt;
  if (llvm::isa<llvm::TruncInst>(instruction))
    return Stride{from->step, from->no_signed_wrap && instruction.hasNoSignedWrap(),
                  from->no_unsigned_wrap && instruction.hasNoUnsignedWrap()};
  bool by_sign = llvm::isa<llvm::SExtInst>(instruction);
  bool exact = by_sign
                   ? from->no_signed_wrap
                   : from->no_unsigned_wrap || (from->no_signed_wrap && instruction.hasNonNeg());
  return exact ? std::optional(Stride{from->step, true, !by_sign}) : std::nullopt;
}

std::optional<LanePlan::Stride> LanePlan::strideOfArithmetic(llvm::BinaryOperator& operation) {
  std::optional<Stride> left = strideOf(operation.getOperand(0)),
                        right = strideOf(operation.getOperand(1));
  if (!left || !right) return std::nullopt;
  Stride result{0, left->no_signed_wrap && right->no_signed_wrap,
                left->no_unsigned_wrap && right->no_unsigned_wrap};
  const llvm::APInt* factor = nullptr;
  if (match(&operation, m_AddLike(m_Value(), m_Value())))
    result.step = left->step + right->step;
  else if (operation.getOpcode() == llvm::Instruction::Sub)
    result.step = left->step - right->step;
  else if (match(&operation, m_Mul(m_Value(), m_APInt(factor))) && factor->isSignedIntN(32))
    result.step = left->step * factor->getSExtValue();
  else if (match(&operation, m_Shl(m_Value(), m_APInt(factor))) && factor->ult(31))
    result.step = left->step * (int64_t{1} << factor->getZExtValue());
  else
    return std::nullopt;
  if (operation.getOpcode() == llvm::Instruction::Or) return result;  // disjoint, so it cannot wrap
  result.no_signed_wrap &= operation.hasNoSignedWrap();
  result.no_unsigned_wrap &= operation.hasNoUnsignedWrap();
  return result;
}

std::optional<LanePlan::Stride> LanePlan::strideOfAddress(llvm::GetElementPtrInst& address) {
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
  llvm::APInt fixed(64, 0);
  std::optional<Stride> result = strideOf(address.getPointerOperand());
  if (!result || !address.collectOffset(address.getDataLayout(), 64, scales, fixed))
    return std::nullopt;
  for (const auto& [index, scale] : scales) {
    std::optional<Stride> part = strideOf(index);
    if (!part || !scale.isSignedIntN(40) ||
        !(index->getType()->isIntegerTy(64) || part->no_signed_wrap))
      return std::nullopt;
    result->step += part->step * scale.getSExtValue();
  }
  return result;
}

// An inner loop's counter keeps the stride that it starts with, if all lanes advance it alike.
std::optional<LanePlan::Stride> LanePlan::strideOfInnerPhi(llvm::PHINode& phi) {
  if (phi.getNumIncomingValues() == 1 && !regions_.isMeetingPlace(*phi.getParent()))
    return strideOf(phi.getIncomingValue(0));
  const llvm::Loop* inner = analyses_.loops.getLoopFor(phi.getParent());
  if (inner == &loop_ || inner->getHeader() != phi.getParent() || !inner->isLoopSimplifyForm())
    return std::nullopt;
  std::optional<Stride> start = strideOf(phi.getIncomingValueForBlock(inner->getLoopPreheader()));
  auto* next =
      llvm::dyn_cast<llvm::Instruction>(phi.getIncomingValueForBlock(inner->getLoopLatch()));
  if (!start || !next) return std::nullopt;
  bool is_add = next->getOpcode() == llvm::Instruction::Add;
  auto alike = [&](llvm::Value* operand) { return operand == &phi || !isVarying(operand); };
  if (!(is_add || llvm::isa<llvm::GetElementPtrInst>(next)) ||
      llvm::count(next->operand_values(), &phi) != 1 ||
      !llvm::all_of(next->operand_values(), alike))
    return std::nullopt;
  return Stride{start->step, start->no_signed_wrap && is_add && next->hasNoSignedWrap(),
                start->no_unsigned_wrap && is_add && next->hasNoUnsignedWrap()};
}

}  // namespace ferry::passes::cpu
