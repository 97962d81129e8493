#include "compiler/passes/cpu/vectors/lane_reductions.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

bool adds(const llvm::Use& running) {
  const auto& step = llvm::cast<llvm::Instruction>(*running.getUser());
  switch (step.getOpcode()) {
    case llvm::Instruction::Add: return true;
    case llvm::Instruction::Sub: return running.getOperandNo() == 0;
    case llvm::Instruction::FAdd: return step.hasAllowReassoc();
    case llvm::Instruction::FSub: return running.getOperandNo() == 0 && step.hasAllowReassoc();
    default:
      return match(&step, m_Intrinsic<llvm::Intrinsic::fmuladd>()) && running.getOperandNo() == 2 &&
             step.hasAllowReassoc();
  }
}

// Says which extremum a step takes, so that two steps can be compared; 0 if it takes none. Each
// lane compares as a thread would, so a NaN is passed over exactly as the source says.
unsigned extremumKind(const llvm::Use& running) {
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(running.getUser())) {
    llvm::Intrinsic::ID id = call->getIntrinsicID();
    bool is_extremum = llvm::isa<llvm::MinMaxIntrinsic>(call) || id == llvm::Intrinsic::maxnum ||
                       id == llvm::Intrinsic::minnum;
    return is_extremum ? id : 0;
  }
  llvm::Value *one = nullptr, *other = nullptr;
  llvm::CmpPredicate test;
  if (!match(running.getUser(), m_Select(m_OneUse(m_FCmp(test, m_Value(one), m_Value(other))),
                                         m_Value(), m_Value())) ||
      !match(running.getUser(), m_c_Select(m_Specific(one), m_Specific(other))) ||
      llvm::FCmpInst::isEquality(test))
    return 0;
  unsigned order = 2 * (one == running.get()) + (running.getOperandNo() == 1);
  return llvm::Intrinsic::num_intrinsics + 4 * test + order;
}

// The comparison of a step that picks the larger or the smaller.
bool isTestOfExtremum(const llvm::Use& running) {
  const llvm::User* test = running.getUser();
  return llvm::isa<llvm::FCmpInst>(test) && test->hasOneUse() &&
         llvm::any_of(test->user_back()->operands(), [&](const llvm::Use& operand) {
           return operand.get() == running.get() && extremumKind(operand) != 0;
         });
}

bool isOrderedSum(llvm::PHINode& phi, llvm::Instruction* update, const llvm::Loop& loop) {
  auto only_carried = [&](llvm::User* user) {
    return user == &phi || !loop.contains(llvm::cast<llvm::Instruction>(user));
  };
  return update && phi.hasOneUse() && phi.user_back() == update &&
         (llvm::is_contained({llvm::Instruction::FAdd, llvm::Instruction::FSub},
                             update->getOpcode()) ||
          match(update, m_Intrinsic<llvm::Intrinsic::fmuladd>())) &&
         !update->hasAllowReassoc() && llvm::all_of(update->users(), only_carried);
}

}  // namespace

std::optional<LaneReduction> asReduction(llvm::PHINode& phi, const llvm::Loop& loop) {
  auto* update =
      llvm::dyn_cast<llvm::Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  LaneReduction reduction = {&phi, update, nullptr, {&phi}};
  reduction.ordered = isOrderedSum(phi, update, loop);
  if (reduction.ordered) return reduction;
  llvm::SmallVector<const llvm::Use*> uses;
  for (llvm::SmallVector<llvm::Instruction*> pending = {&phi}; !pending.empty();) {
    llvm::Instruction* step = pending.pop_back_val();
    for (const llvm::Use& use : step->uses()) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if ((user == &phi || !loop.contains(user)) && step == update) continue;
      if (isTestOfExtremum(use)) continue;
      if (!loop.contains(user) ||
          (user->getParent() == loop.getHeader() && llvm::isa<llvm::PHINode>(user)))
        return std::nullopt;
      uses.push_back(&use);
      if (reduction.steps.insert(user).second) pending.push_back(user);
    }
  }
  if (update == &phi || !reduction.steps.contains(update)) return std::nullopt;

  std::optional<unsigned> kind;
  for (const llvm::Use* use : uses) {
    auto* step = llvm::cast<llvm::Instruction>(use->getUser());
    unsigned running = llvm::count_if(
        step->operand_values(), [&](llvm::Value* one) { return reduction.steps.contains(one); });
    unsigned own_kind = extremumKind(*use);
    bool only_passes_on = llvm::isa<llvm::PHINode>(step)
                              ? running == step->getNumOperands()
                              : llvm::isa<llvm::SelectInst>(step) && running == 2 &&
                                    use->getOperandNo() != 0 && own_kind == 0;
    if (only_passes_on) continue;
    if (running != 1 || (own_kind == 0 && !adds(*use)) || kind.value_or(own_kind) != own_kind)
      return std::nullopt;
    kind = own_kind;
    if (own_kind != 0) reduction.extremum = step;
  }
  return reduction;
}

}  // namespace ferry::passes::cpu
