// A loop over the threads that pass a test needs no masks, and in a tree reduction it is a few
// iterations where a loop over all would be hundreds.
#include "compiler/passes/cpu/blocks/thread_guards.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <optional>

#include "compiler/passes/common/editing.h"
#include "compiler/passes/cpu/blocks/thread_index.h"
#include "compiler/passes/cpu/regions/constructs.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;
using llvm::ICmpInst;

// Of the guarded code. Each costs a pass through an array.
constexpr size_t kMostResults = 4;

// index `test` bound
struct Guard {
  ThreadIndex index;
  ICmpInst::Predicate test;
  llvm::Value* bound;
};

// `passes` is the outcome of the condition for the threads that go on.
std::optional<Guard> asGuard(llvm::Value* condition, bool passes, const TeamValues& team) {
  auto* comparison = llvm::dyn_cast<ICmpInst>(condition);
  if (!comparison) return std::nullopt;
  ICmpInst::Predicate test =
      passes ? comparison->getPredicate() : comparison->getInversePredicate();
  llvm::Value *left = comparison->getOperand(0), *right = comparison->getOperand(1);
  if (team.contains(left)) std::swap(left, right), test = ICmpInst::getSwappedPredicate(test);
  std::optional<ThreadIndex> index = team.asThreadIndex(left, !ICmpInst::isUnsigned(test));
  if (test == ICmpInst::ICMP_NE || !team.contains(right) || !index) return std::nullopt;
  return Guard{*index, test, right};
}

llvm::Value* frozen(llvm::IRBuilder<>& builder, llvm::Value* value) {
  return llvm::isGuaranteedNotToBePoison(value) ? value : builder.CreateFreeze(value);
}

// The arithmetic is wide enough to be exact.
ThreadRange emitRange(llvm::IRBuilder<>& builder, const Guard& guard, ThreadRange outer) {
  llvm::Type* wide =
      builder.getIntNTy(2 * std::max(guard.bound->getType()->getIntegerBitWidth(), 32U));
  auto widen = [&](llvm::Value* value) {
    // It may be poison where an earlier term of the condition fails.
    return builder.CreateIntCast(frozen(builder, value), wide, guard.index.is_signed);
  };
  llvm::Value* equal = widen(guard.bound);  // the thread for which both sides are
  for (llvm::Value* term : guard.index.added) equal = builder.CreateSub(equal, widen(term));
  for (llvm::Value* term : guard.index.subtracted) equal = builder.CreateAdd(equal, widen(term));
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

// All threads store what they have if they skip the code, and those that run it then store anew.
void keepInVariables(llvm::BasicBlock& join) {
  for (llvm::PHINode& phi : llvm::make_early_inc_range(join.phis())) {
    llvm::Value* variable = createLocal(*join.getParent(), phi.getType(), "guarded");
    for (auto [value, from] : llvm::zip(phi.incoming_values(), phi.blocks()))
      llvm::IRBuilder<>(from->getTerminator()).CreateStore(value, variable);
    replaceAndErase(
        phi, llvm::IRBuilder<>(&*join.getFirstNonPHIIt()).CreateLoad(phi.getType(), variable));
  }
}

bool separateIfGuard(Stretches& stretches, const TeamValues& team, llvm::BasicBlock& block,
                     llvm::BasicBlock& join) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  if (!branch || branch->isUnconditional() || llvm::range_size(join.phis()) > kMostResults ||
      !llvm::is_contained(branch->successors(), &join))
    return false;
  bool passes = branch->getSuccessor(1) == &join;
  llvm::SmallVector<llvm::Use*> terms;
  addTerms(branch->getOperandUse(0), passes, terms);
  for (llvm::Use* term : terms) {
    std::optional<Guard> guard = asGuard(term->get(), passes, team);
    if (!guard) continue;
    const Stretch& stretch = *stretches.of(&block);
    std::optional<RowUse> row_use = guard->index.row_use;
    Threads threads = row_use && stretches.hasAllThreads(stretch)
                          ? allInRows(stretches, row_use->length)
                          : stretch.threads;
    if (threads.row_length != (row_use ? row_use->length : 0)) continue;
    keepInVariables(join);
    term->set(llvm::ConstantInt::getBool(block.getContext(), passes));
    stretches.separate(block, join, [&](llvm::Instruction* at) {
      llvm::IRBuilder<> builder(at);
      ThreadRange& range = row_use && !row_use->is_column ? threads.rows : threads.along;
      range = emitRange(builder, *guard, range);
      return threads;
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
  TeamValues team{stretches, varying};
  for (const Stretch& stretch : stretches.all()) {
    if (!stretch.canBeCut()) continue;
    const llvm::Loop* around = loops.getLoopFor(&stretch.first());
    for (llvm::BasicBlock *block = &stretch.first(), *join = nullptr; block != &stretch.last();
         block = join) {
      join = later.getNode(block)->getIDom()->getBlock();
      if (loops.getLoopFor(block) == around && loops.getLoopFor(join) == around &&
          separateIfGuard(stretches, team, *block, *join))
        return true;
    }
  }
  return false;
}

}  // namespace ferry::passes::cpu
