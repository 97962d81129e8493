// Takes code that holds locks, for a GPU whose lanes run in lock-step. Gives code in which the
// lanes of a wavefront go one at a time through each stretch that holds one.
//
// A lane that has taken a lock is suspended until the other lanes leave their spin loop, which they
// never do. So each stretch from acquiring to releasing becomes
//
//   for (waiting = all lanes here; waiting != 0; waiting = lanes that are not done)
//     if (this lane is the first of waiting) { acquire; ...; release; done = true; }
//
// where a lane only ever spins for another wavefront. A stretch may end at several releases; each
// lane remembers its own, and goes on from there after the loop. open_stretches.h makes a stretch
// where the code has none.
#include "compiler/passes/gpu/locks/serialize_locks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <vector>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/locks/open_stretches.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes {
namespace {

using Role = LockRole;

std::vector<llvm::Instruction*> withRole(llvm::Function& function, Role role) {
  std::vector<llvm::Instruction*> found = instructionsIn<llvm::Instruction>(function);
  std::erase_if(found, [&](llvm::Instruction* each) { return lockRoleOf(*each) != role; });
  return found;
}

// When a static variable is initialised already, acquiring its guard holds no lock afterwards.
void markGuardsNotTaken(llvm::Module& module) {
  for (llvm::CallInst* acquire : runtimeCalls(module, "__cxa_guard_acquire")) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(acquire->getParent()->getTerminator());
    auto* test = branch && branch->isConditional()
                     ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition())
                     : nullptr;
    if (!test || test->getOperand(0) != acquire) continue;
    unsigned on_zero = test->getPredicate() == llvm::ICmpInst::ICMP_NE;
    llvm::BasicBlock* edge = llvm::SplitEdge(branch->getParent(), branch->getSuccessor(on_zero));
    llvm::IRBuilder<> builder(edge->getTerminator());
    callRuntime(builder, "__ferry_guard_not_taken", builder.getVoidTy());
  }
}

// What waits for the other threads of the team, and so cannot be a part of one thread's turn.
class Barriers {
 public:
  explicit Barriers(llvm::Module& module) {
    std::vector<llvm::Function*> holders;
    for (llvm::Function& function : module)
      if (llvm::any_of(llvm::instructions(function), *this)) holders.push_back(&function);
    waiting_ = CallGraph(module).callers(holders);
  }

  bool operator()(const llvm::Instruction& instruction) const {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    llvm::StringRef callee = externalCallee(instruction);
    return openmp::Barrier::is(instruction) || callee == kBlockBarrier || callee == kReduce ||
           (call && waiting_.contains(calleeOf(*call)));
  }

 private:
  FunctionSet waiting_;
};

using Releases = StretchEnds;

// The releases at which the paths from `first` drop the lock. None if a path returns or waits with
// it, or if code can enter the stretch without passing `first`.
Releases findReleases(llvm::Instruction& first, const llvm::Instruction& acquire,
                      const Barriers& waits) {
  llvm::DominatorTree dominators(*first.getFunction());
  Releases releases;
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> seen;
  std::vector<std::pair<llvm::Instruction*, int>> pending = {{&first, 0}};
  while (!pending.empty()) {
    auto [at, inner_locks] = pending.back();
    pending.pop_back();
    if (llvm::isa<llvm::ReturnInst>(at) || waits(*at)) return {};
    if (at != &acquire && lockRoleOf(*at) == Role::Acquire) inner_locks++;
    if (lockRoleOf(*at) == Role::Release && inner_locks-- == 0) {
      releases.insert(at);
    } else if (!at->isTerminator()) {
      pending.emplace_back(at->getNextNode(), inner_locks);
    } else {
      for (llvm::BasicBlock* next : llvm::successors(at)) {
        if (llvm::isa<llvm::UnreachableInst>(next->getTerminator())) continue;
        if (!dominators.properlyDominates(first.getParent(), next)) return {};
        if (seen.insert(next).second) pending.emplace_back(&next->front(), inner_locks);
      }
    }
  }
  return releases;
}

// Such as a wrapper, or the constructor or destructor of a lock guard.
bool sharesStretchWithCaller(llvm::Function& function, const Barriers& waits) {
  std::vector<llvm::Instruction*> acquires = withRole(function, Role::Acquire);
  if (acquires.size() + withRole(function, Role::Attempt).size() !=
      withRole(function, Role::Release).size())
    return true;
  return llvm::any_of(acquires, [&](llvm::Instruction* acquire) {
    return findReleases(*acquire, *acquire, waits).empty();
  });
}

void inlineLockWrappers(llvm::Module& module, const Barriers& waits) {
  CallGraph graph(module);
  for (bool changed = true; changed;) {
    std::vector<llvm::CallInst*> calls;
    for (llvm::Function& function : module) {
      if (function.isDeclaration() || !sharesStretchWithCaller(function, waits) ||
          graph.isRecursive(function))
        continue;
      for (llvm::User* user : function.users())
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(user))
          if (call->getCalledFunction() == &function) calls.push_back(call);
    }
    changed = llvm::count_if(calls, [](llvm::CallInst* call) {
                llvm::InlineFunctionInfo info;
                return llvm::InlineFunction(*call, info).isSuccess();
              }) != 0;
  }
}

// A value from inside the stretch no longer reaches its uses after the loop.
void repairDominance(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  std::vector<llvm::Instruction*> stranded;
  for (llvm::Instruction& value : llvm::instructions(function))
    if (llvm::any_of(value.uses(),
                     [&](llvm::Use& use) { return !dominators.dominates(&value, use); }))
      stranded.push_back(&value);
  for (llvm::Instruction* value : stranded) llvm::DemoteRegToStack(*value);
}

void wrapInTurns(llvm::Instruction& first, const Releases& releases) {
  llvm::Function& function = *first.getFunction();
  llvm::BasicBlock* before = first.getParent();
  llvm::BasicBlock* stretch = before->splitBasicBlock(&first, "turn");
  auto* head = llvm::BasicBlock::Create(function.getContext(), "turns", &function, stretch);
  auto* latch = llvm::BasicBlock::Create(function.getContext(), "turns.next", &function);
  auto* after = llvm::BasicBlock::Create(function.getContext(), "turns.done", &function);
  before->getTerminator()->setSuccessor(0, head);

  llvm::IRBuilder<> builder(before->getTerminator());
  llvm::Value* exit_taken = stackSpace(function, sizeof(int32_t), llvm::Align(4), "exit");
  builder.CreateStore(builder.getInt32(0), exit_taken);
  auto waiting_lanes = [&] {
    llvm::Value* waits = builder.CreateIsNull(builder.CreateLoad(builder.getInt32Ty(), exit_taken));
    return callRuntime(builder, "__ferry_waiting_lanes", builder.getInt64Ty(), waits);
  };
  llvm::Value* at_start = waiting_lanes();

  builder.SetInsertPoint(head);
  llvm::PHINode* waiting = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.CreateCondBr(callRuntime(builder, "__ferry_has_turn", builder.getInt1Ty(), waiting),
                       stretch, latch);
  builder.SetInsertPoint(latch);
  llvm::Value* still_waiting = waiting_lanes();
  builder.CreateCondBr(builder.CreateIsNull(still_waiting), after, head);
  waiting->addIncoming(at_start, before);
  waiting->addIncoming(still_waiting, latch);

  builder.SetInsertPoint(after);
  llvm::SwitchInst* resume =
      builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), exit_taken), after);
  for (auto [index, release] : llvm::enumerate(releases)) {
    llvm::BasicBlock* rest = release->getParent()->splitBasicBlock(release->getNextNode());
    builder.SetInsertPoint(release->getParent()->getTerminator());
    builder.CreateStore(builder.getInt32(index + 1), exit_taken);
    release->getParent()->getTerminator()->setSuccessor(0, latch);
    if (index == 0)
      resume->setDefaultDest(rest);
    else
      resume->addCase(builder.getInt32(index + 1), rest);
  }
  repairDominance(function);
}

// A loop that tries until it succeeds is an acquire, which starts on the way into the loop.
// Null for an attempt outside any loop.
llvm::Instruction* startOfSpinning(llvm::Instruction& attempt) {
  llvm::DominatorTree dominators(*attempt.getFunction());
  llvm::LoopInfo loops(dominators);
  llvm::Loop* loop = loops.getLoopFor(attempt.getParent());
  llvm::BasicBlock* outside = loop ? loop->getLoopPredecessor() : nullptr;
  return outside ? llvm::SplitEdge(outside, loop->getHeader())->getTerminator() : nullptr;
}

// Returns the acquires that no turn can cover, since the lock outlives a barrier or the function.
std::vector<llvm::Instruction*> wrapStretches(llvm::Function& function, const Barriers& waits) {
  std::vector<llvm::Instruction*> acquires = withRole(function, Role::Acquire), open, uncovered;
  for (llvm::Instruction* acquire : acquires)
    if (findReleases(*acquire, *acquire, waits).empty()) open.push_back(acquire);
  // All copies are made first, so that they are of code that takes no turns yet.
  std::vector<Releases> ends = copyStretches(open, waits);
  for (auto [acquire, its_ends] : llvm::zip(open, ends)) {
    llvm::erase(acquires, acquire);
    its_ends.empty() ? uncovered.push_back(acquire) : wrapInTurns(*acquire, its_ends);
  }
  for (llvm::Instruction* attempt : withRole(function, Role::Attempt))
    if (llvm::Instruction* first = startOfSpinning(*attempt))
      if (Releases releases = findReleases(*first, *attempt, waits); !releases.empty())
        wrapInTurns(*first, releases);
  for (llvm::Instruction* acquire : acquires)
    if (Releases releases = findReleases(*acquire, *acquire, waits); !releases.empty())
      wrapInTurns(*acquire, releases);
  return uncovered;
}

// A lane may spin for a lock that another of its wavefront has yet to unset, further on. It takes a
// second place that sets one, since lanes that compete at this one would wait for ever on any
// device.
bool mayBeAwaited(llvm::Instruction& acquire, const CallGraph& graph) {
  llvm::Function* function = acquire.getFunction();
  if (!function->use_empty() && !openmp::isOutlined(*function)) return true;
  for (llvm::Function* other : graph.reachable(graph.callers({function}).getArrayRef(), {}))
    for (llvm::Instruction* rival : withRole(*other, Role::Acquire))
      if (rival->getDebugLoc() != acquire.getDebugLoc() &&
          externalCallee(*rival) == externalCallee(acquire))
        return true;
  return false;
}

}  // namespace

void serializeLocks(llvm::Module& module, Context& context) {
  if (context.arch().isa != abi::Isa::Amdgcn) return;
  markGuardsNotTaken(module);
  Barriers waits(module);
  inlineLockWrappers(module, waits);
  runLlvmPasses(module, context, "globaldce");
  std::vector<llvm::Instruction*> uncovered;
  for (llvm::Function& function : module)
    llvm::append_range(uncovered, wrapStretches(function, waits));
  CallGraph graph(module);
  for (llvm::Instruction* acquire : uncovered)
    if (mayBeAwaited(*acquire, graph))
      context.error(
          locationOf(*acquire),
          fmt::format("this lock stays set past a barrier, or past the end of a function "
                      "that cannot be inlined; on {} a thread of the same wavefront would "
                      "wait for it for ever, so unset it before that",
                      context.arch().name()));
  openmp::eraseCalls(runtimeCalls(module, "__ferry_guard_not_taken"));
}

}  // namespace ferry::passes
