// A loop over the threads that pass a test needs no masks, and in a tree reduction it is a few
// iterations where a loop over all would be hundreds.
#include "passes/cpu/blocks/thread_guards.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <optional>

#include "passes/common/runtime_calls.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;
using llvm::ICmpInst;

// thread + the sum of `added` - the sum of `subtracted` `test` bound, with nothing wrapping around.
struct Guard {
  ICmpInst::Predicate test;
  llvm::Value* bound;
  bool is_signed;
  llvm::SmallVector<llvm::Value*, 2> added, subtracted;
};

class GuardFinder {
 public:
  GuardFinder(const Stretches& stretches, const PhiSet& varying)
      : stretches_(stretches), varying_(varying) {}

  // `passes` is the outcome of the condition for the threads that go on.
  std::optional<Guard> find(llvm::Value* condition, bool passes) const {
    auto* comparison = llvm::dyn_cast<ICmpInst>(condition);
    if (!comparison) return std::nullopt;
    ICmpInst::Predicate test =
        passes ? comparison->getPredicate() : comparison->getInversePredicate();
    llvm::Value *left = comparison->getOperand(0), *right = comparison->getOperand(1);
    if (isTeamValue(left)) std::swap(left, right), test = ICmpInst::getSwappedPredicate(test);
    Guard guard{.test = test, .bound = right, .is_signed = !ICmpInst::isUnsigned(test)};
    if (test == ICmpInst::ICMP_NE || !isTeamValue(right) || !takeApart(left, guard))
      return std::nullopt;
    return guard;
  }

 private:
  bool isTeamValue(llvm::Value* value) const {
    return stretches_.isTeamValue(value) &&
           !varying_.contains(llvm::dyn_cast<llvm::PHINode>(value));
  }

  bool takeApart(llvm::Value* value, Guard& guard) const {
    if (match(value, m_ZExtOrSExtOrSelf(m_Specific(&stretches_.thread())))) return true;
    auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    if (!step) return false;
    if (step->getOpcode() == (guard.is_signed ? llvm::Instruction::SExt : llvm::Instruction::ZExt))
      return takeApart(step->getOperand(0), guard);
    bool adds = step->getOpcode() == llvm::Instruction::Add;
    if (!(adds || step->getOpcode() == llvm::Instruction::Sub) ||
        !(guard.is_signed ? step->hasNoSignedWrap() : step->hasNoUnsignedWrap()))
      return false;
    llvm::Value *rest = step->getOperand(0), *term = step->getOperand(1);
    if (adds && isTeamValue(rest)) std::swap(rest, term);
    (adds ? guard.added : guard.subtracted).push_back(term);
    return isTeamValue(term) && takeApart(rest, guard);
  }

  const Stretches& stretches_;
  const PhiSet& varying_;
};

llvm::Value* frozen(llvm::IRBuilder<>& builder, llvm::Value* value) {
  return llvm::isGuaranteedNotToBePoison(value) ? value : builder.CreateFreeze(value);
}

// The arithmetic is wide enough to be exact.
ThreadRange emitRange(llvm::IRBuilder<>& builder, const Guard& guard, ThreadRange outer) {
  llvm::Type* wide =
      builder.getIntNTy(2 * std::max(guard.bound->getType()->getIntegerBitWidth(), 32U));
  auto widen = [&](llvm::Value* value) {
    // It may be poison where an earlier term of the condition fails.
    return builder.CreateIntCast(frozen(builder, value), wide, guard.is_signed);
  };
  llvm::Value* equal = widen(guard.bound);  // the thread for which both sides are
  for (llvm::Value* term : guard.added) equal = builder.CreateSub(equal, widen(term));
  for (llvm::Value* term : guard.subtracted) equal = builder.CreateAdd(equal, widen(term));
  auto clamped = [&](unsigned offset) {
    llvm::Value* number = builder.CreateAdd(equal, llvm::ConstantInt::get(wide, offset));
    number = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, number, widen(outer.begin));
    number = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, number, widen(outer.end));
    return builder.CreateTrunc(number, outer.end->getType());
  };
  if (guard.test == ICmpInst::ICMP_EQ) return {clamped(0), clamped(1)};
  if (ICmpInst::isLT(guard.test) || ICmpInst::isLE(guard.test))
    return {outer.begin, clamped(ICmpInst::isLE(guard.test))};
  return {clamped(ICmpInst::isGT(guard.test)), outer.end};
}

// The uses of conditions that must all have the outcome `passes` for this one to have it.
void addTerms(llvm::Use& condition, bool passes, llvm::SmallVectorImpl<llvm::Use*>& terms) {
  bool joins =
      passes ? match(condition.get(), m_LogicalAnd()) : match(condition.get(), m_LogicalOr());
  if (!joins || !condition->hasOneUse()) return terms.push_back(&condition);
  auto* both = llvm::cast<llvm::Instruction>(condition.get());
  addTerms(both->getOperandUse(0), passes, terms);
  addTerms(both->getOperandUse(!passes && llvm::isa<llvm::SelectInst>(both) ? 2 : 1), passes,
           terms);
}

// All threads would enter a critical section before any left it.
bool takesLock(const Stretch& stretch) {
  return stretch.combines || llvm::any_of(stretch.blocks, [](const llvm::BasicBlock* block) {
           return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
             return externalCallee(instruction).starts_with("__kmpc_critical");
           });
         });
}

bool separateIfGuard(Stretches& stretches, const GuardFinder& finder, llvm::BasicBlock& block,
                     llvm::BasicBlock& join) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  if (!branch || branch->isUnconditional() || !join.phis().empty() ||
      !llvm::is_contained(branch->successors(), &join))
    return false;
  bool passes = branch->getSuccessor(1) == &join;
  llvm::SmallVector<llvm::Use*> terms;
  addTerms(branch->getOperandUse(0), passes, terms);
  for (llvm::Use* term : terms) {
    std::optional<Guard> guard = finder.find(term->get(), passes);
    if (!guard) continue;
    term->set(llvm::ConstantInt::getBool(block.getContext(), passes));
    ThreadRange outer = stretches.of(&block)->threads;
    stretches.separate(block, join, [&](llvm::Instruction* at) {
      llvm::IRBuilder<> builder(at);
      return emitRange(builder, *guard, outer);
    });
    return true;
  }
  return false;
}

}  // namespace

bool separateGuardedCode(Stretches& stretches, const PhiSet& varying) {
  llvm::DominatorTree dominators(stretches.function());
  llvm::PostDominatorTree later(stretches.function());
  llvm::LoopInfo loops(dominators);
  GuardFinder finder(stretches, varying);
  for (const Stretch& stretch : stretches.all()) {
    if (takesLock(stretch)) continue;
    const llvm::Loop* around = loops.getLoopFor(&stretch.first());
    for (llvm::BasicBlock *block = &stretch.first(), *join = nullptr; block != &stretch.last();
         block = join) {
      join = later.getNode(block)->getIDom()->getBlock();
      if (loops.getLoopFor(block) == around && loops.getLoopFor(join) == around &&
          separateIfGuard(stretches, finder, *block, *join))
        return true;
    }
  }
  return false;
}

}  // namespace ferry::passes::cpu
