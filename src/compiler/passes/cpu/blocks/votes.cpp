// The threads of a team must all come to the same barrier. So where each way out of a branch leads
// to barriers of its own, they all take the same way, even if that cannot be seen from the code:
//
//   for (i = t; i < n; i += size) { ...; barrier; ... }        n is a multiple of size
//
// The team counts the threads that want to take the branch. A program in which they disagree is
// invalid, and is stopped.
#include "compiler/passes/cpu/blocks/votes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/context.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/vectors/independent_loops.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::cpu {
namespace {

using Instructions = llvm::SetVector<const llvm::Instruction*>;

// The barriers and returns that can be the first on a path from the block.
Instructions nextMeetings(const llvm::BasicBlock& start) {
  Instructions meetings;
  llvm::SetVector<const llvm::BasicBlock*> reached;
  reached.insert(&start);
  for (size_t index = 0; index < reached.size(); index++) {
    const llvm::Instruction& first = *reached[index]->getFirstNonPHIIt();
    if (isMeetingPoint(first) || llvm::isa<llvm::ReturnInst>(first))
      meetings.insert(&first);
    else
      reached.insert_range(llvm::successors(reached[index]));
  }
  return meetings;
}

void emitComplaint(llvm::IRBuilder<>& builder, const SourceLocation& where) {
  llvm::Value* ident = openmp::createPlace(builder, {where.file, "kernel", where.line});
  llvm::CallInst* call =
      callRuntime(builder, "__ferry_barrier_skipped", builder.getVoidTy(), {ident});
  call->setDoesNotReturn();
  call->setDoesNotThrow();
}

void vote(llvm::BranchInst& branch, const llvm::Instruction& barrier, const Stretches& stretches) {
  llvm::IRBuilder<> builder(branch.getParent()->getSinglePredecessor()->getTerminator());
  llvm::Type* type = builder.getInt32Ty();
  llvm::AllocaInst* votes = createLocal(stretches.function(), type, "votes");
  markSharedByTeam(*votes);
  llvm::Value* own = builder.CreateZExt(branch.getCondition(), type);
  builder.CreateStore(builder.CreateAdd(builder.CreateLoad(type, votes), own), votes);
  builder.SetInsertPoint(stretches.of(builder.GetInsertBlock())->before->getTerminator());
  builder.CreateStore(builder.getInt32(0), votes);

  builder.SetInsertPoint(&branch);
  llvm::Value* count = builder.CreateLoad(type, votes);
  branch.setCondition(builder.CreateIsNotNull(count));
  llvm::Value* split =
      builder.CreateAnd(branch.getCondition(), builder.CreateICmpNE(count, &stretches.size()));
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(split, &branch, true));
  emitComplaint(builder, locationOf(barrier));
}

}  // namespace

const llvm::Instruction* voteOnBranches(const Stretches& stretches, const PhiSet& varying) {
  std::vector<std::pair<llvm::BranchInst*, const llvm::Instruction*>> branches;
  for (llvm::BasicBlock& block : stretches.function()) {
    llvm::Instruction* last = block.getTerminator();
    if (stretches.of(&block) || last->getNumSuccessors() < 2) continue;
    llvm::Value* condition = last->getOperand(0);
    if (stretches.isTeamValue(condition) &&
        !varying.contains(llvm::dyn_cast<llvm::PHINode>(condition)))
      continue;
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(last);
    if (!branch) return last;
    Instructions meetings = nextMeetings(*branch->getSuccessor(0));
    for (const llvm::Instruction* other : nextMeetings(*branch->getSuccessor(1)))
      if (!meetings.insert(other)) return branch;
    auto barrier = llvm::find_if_not(meetings, llvm::IsaPred<llvm::ReturnInst>);
    if (barrier == meetings.end()) return branch;
    branches.emplace_back(branch, *barrier);
  }
  for (auto [branch, barrier] : branches) vote(*branch, *barrier, stretches);
  return nullptr;
}

}  // namespace ferry::passes::cpu
