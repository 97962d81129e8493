#include "compiler/passes/cpu/blocks/team_values.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>

namespace ferry::passes::cpu {
namespace {

using Candidates = llvm::SmallPtrSet<llvm::Instruction*, 32>;

// No address of a thread's own variable is a team value, so writing one changes no team value.
bool mayChangeTeamValues(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(store->getPointerOperand()));
  return instruction.mayHaveSideEffects() && !llvm::isAssumeLikeIntrinsic(&instruction);
}

// `at_once` says that every thread gets to it, and before it has had any effect. What all read then
// none may write until the next barrier, so the first thread's reading will do for all.
bool couldBeHoisted(const llvm::Instruction& instruction, bool at_once) {
  if (llvm::isa<llvm::PHINode>(instruction) || instruction.isTerminator() ||
      instruction.getType()->isVoidTy() || instruction.mayHaveSideEffects())
    return false;
  return at_once ||
         (!instruction.mayReadFromMemory() && llvm::isSafeToSpeculativelyExecute(&instruction));
}

void addCandidates(const Stretch& stretch, const llvm::PostDominatorTree& later,
                   Candidates& candidates) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> without_effect;
  if (!stretch.combines) without_effect.insert(stretch.before);
  for (llvm::BasicBlock* block : stretch.blocks) {
    bool none_yet = llvm::all_of(llvm::predecessors(block), [&](const llvm::BasicBlock* from) {
      return without_effect.contains(from);
    });
    bool always = later.dominates(block, &stretch.first());
    for (llvm::Instruction& instruction : *block) {
      if (couldBeHoisted(instruction, none_yet && always)) candidates.insert(&instruction);
      none_yet &= !mayChangeTeamValues(instruction);
    }
    if (none_yet) without_effect.insert(block);
  }
}

}  // namespace

// A counter of a loop around a barrier depends on itself. So all start as team values, and those
// that turn out to depend on anything else are struck off.
PhiSet hoistTeamValues(const Stretches& stretches) {
  llvm::PostDominatorTree later(stretches.function());
  Candidates candidates;
  PhiSet phis;
  for (llvm::BasicBlock& block : stretches.function())
    if (!stretches.of(&block)) phis.insert_range(llvm::make_pointer_range(block.phis()));
  candidates.insert_range(phis);
  for (const Stretch& stretch : stretches.all()) addCandidates(stretch, later, candidates);

  auto is_team_value = [&](llvm::Value* value) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return candidates.contains(instruction) ||
           (!llvm::isa<llvm::PHINode>(value) && stretches.isTeamValue(value));
  };
  llvm::SmallVector<llvm::Instruction*> doubtful(candidates.begin(), candidates.end());
  while (!doubtful.empty()) {
    llvm::Instruction* instruction = doubtful.pop_back_val();
    if (llvm::all_of(instruction->operand_values(), is_team_value) ||
        !candidates.erase(instruction))
      continue;
    for (llvm::User* user : instruction->users())
      doubtful.push_back(llvm::cast<llvm::Instruction>(user));
  }

  for (const Stretch& stretch : stretches.all()) {
    for (llvm::BasicBlock* block : stretch.blocks) {
      for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
        if (!candidates.contains(&instruction)) continue;
        if (!later.dominates(block, &stretch.first())) instruction.dropUBImplyingAttrsAndMetadata();
        instruction.moveBefore(stretch.before->getTerminator()->getIterator());
      }
    }
  }
  phis.remove_if([&](llvm::PHINode* phi) { return candidates.contains(phi); });
  return phis;
}

}  // namespace ferry::passes::cpu
