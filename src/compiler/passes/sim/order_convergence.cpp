// Takes warp operations that have no mask, and gives each a number that tells the simulator where
// the diverged lanes of a warp come together again.
//
// A warp operation with no mask acts on the lanes that execute it together. Hardware runs both
// sides of a branch and joins the lanes again; fibers simply run until they wait. So when a warp's
// lanes wait at different operations, the simulator lets the earliest go first, and the others are
// still there when those lanes catch up:
//
//   if (odd) a = ballot();   // 1: the odd lanes
//   b = ballot();            // 2: all lanes
//
// This pass numbers the operations in that order. Two more kinds of meeting place make it hold
// everywhere: the head of a loop, numbered after the loop's body so that no lane gets an iteration
// ahead, and a call, so that only lanes that make it together are inside. Between functions, the
// simulator takes the deeper call first.
#include "compiler/passes/sim/order_convergence.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>

#include "compiler/passes/sim/builder.h"
#include "compiler/passes/sim/callees.h"

namespace ferry::passes::sim {
namespace {

// The ranks of the enclosing loops' headers, outermost first, then that of the place.
using Position = std::vector<unsigned>;
constexpr unsigned kEndOfLoop = ~0U;

struct Meeting {
  Position position;
  llvm::CallInst* call;
};

bool isMeeting(const llvm::CallInst& call) {
  return hookOf(call.getCalledFunction()) == Hook::Converge;
}

bool leadsToMeeting(llvm::Instruction& instruction, const Functions& meeting_functions) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call) return false;
  return isMeeting(*call) || llvm::any_of(calleesOf(*call), [&](llvm::Function* callee) {
           return meeting_functions.contains(callee);
         });
}

Functions functionsThatMeet(llvm::Module& module) {
  Functions found;
  for (size_t before = ~size_t{0}; found.size() != before;) {
    before = found.size();
    for (llvm::Function& function : module)
      if (!found.contains(&function) &&
          llvm::any_of(llvm::instructions(function),
                       [&](llvm::Instruction& each) { return leadsToMeeting(each, found); }))
        found.insert(&function);
  }
  return found;
}

llvm::CallInst* meetBefore(llvm::Instruction& instruction) {
  return llvm::cast<llvm::CallInst>(Builder(instruction).warpOp(abi::sim::WarpOp::Sync, nullptr));
}

std::vector<Meeting> placeMeetings(llvm::Function& function, const Functions& meeting_functions) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::DenseMap<llvm::BasicBlock*, unsigned> ranks;
  auto position_in = [&](llvm::Loop* loop, unsigned last) {
    Position position = {last};
    for (; loop; loop = loop->getParentLoop()) position.push_back(ranks[loop->getHeader()]);
    std::ranges::reverse(position);
    return position;
  };

  std::vector<Meeting> meetings;
  llvm::SmallSetVector<llvm::Loop*, 8> meeting_loops;
  unsigned rank = 0;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    ranks[block] = ++rank;
    for (llvm::Instruction& instruction : *block) {
      if (!leadsToMeeting(instruction, meeting_functions)) continue;
      auto& call = llvm::cast<llvm::CallInst>(instruction);
      llvm::Loop* loop = loops.getLoopFor(block);
      meetings.push_back({position_in(loop, ++rank), isMeeting(call) ? &call : meetBefore(call)});
      for (; loop; loop = loop->getParentLoop()) meeting_loops.insert(loop);
    }
  }
  for (llvm::Loop* loop : meeting_loops)
    meetings.push_back(
        {position_in(loop, kEndOfLoop), meetBefore(*loop->getHeader()->getFirstInsertionPt())});
  return meetings;
}

// The stack cannot tell the depth: one lane may have made an array on it that another has not.
void countCalls(llvm::Function& function, const Functions& meeting_functions) {
  constexpr size_t kDepth = offsetof(abi::sim::Team, call_depth);
  Builder start(startOf(function));
  llvm::Value* depth = start.CreateAdd(start.field(kDepth, start.getInt32Ty()), start.getInt32(1));
  for (llvm::Instruction* instruction : instructionsIn<llvm::Instruction>(function))
    if (leadsToMeeting(*instruction, meeting_functions))
      Builder(*instruction).setField(kDepth, depth);
}

}  // namespace

void orderConvergence(llvm::Module& module, Context& /*context*/) {
  Functions meeting_functions = functionsThatMeet(module);
  uint32_t order = 0;
  for (llvm::Function* function : meeting_functions) {
    std::vector<Meeting> meetings = placeMeetings(*function, meeting_functions);
    countCalls(*function, meeting_functions);
    std::ranges::sort(meetings, {}, &Meeting::position);
    for (const Meeting& meeting : meetings)
      meeting.call->setArgOperand(
          meeting.call->arg_size() - 1,
          llvm::ConstantInt::get(llvm::Type::getInt32Ty(module.getContext()), ++order));
  }
}

}  // namespace ferry::passes::sim
