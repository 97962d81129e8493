// A lane that has taken a lock is suspended until the other lanes leave their spin loop, which they
// never do. So each stretch from acquiring to releasing becomes
//
//   for (waiting = all lanes here; waiting != 0; waiting = lanes that are not done)
//     if (this lane is the first of waiting) { acquire; ...; release; done = true; }
//
// where a lane only ever spins for another wavefront. A stretch may end at several releases; each
// lane remembers its own, and goes on from there after the loop.
#include "passes/gpu/take_turns.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <vector>

#include "passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

enum class Role { None, Acquire, Attempt, Release };

Role roleOf(const llvm::Instruction& instruction) {
  return llvm::StringSwitch<Role>(externalCallee(instruction))
      .Cases({"__kmpc_critical", "__kmpc_critical_with_hint", "omp_set_lock", "omp_set_nest_lock",
              "__cxa_guard_acquire"},
             Role::Acquire)
      .Cases({"omp_test_lock", "omp_test_nest_lock"}, Role::Attempt)
      .Cases({"__kmpc_end_critical", "omp_unset_lock", "omp_unset_nest_lock", "__cxa_guard_release",
              "__ferry_guard_not_taken"},
             Role::Release)
      .Default(Role::None);
}

std::vector<llvm::Instruction*> withRole(llvm::Function& function, Role role) {
  std::vector<llvm::Instruction*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (roleOf(instruction) == role) found.push_back(&instruction);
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

// A wrapper, or the constructor or destructor of a lock guard.
bool onlyLocksOrUnlocks(llvm::Function& function) {
  bool locks =
      !withRole(function, Role::Acquire).empty() || !withRole(function, Role::Attempt).empty();
  return locks == withRole(function, Role::Release).empty();
}

void inlineLockWrappers(llvm::Module& module) {
  constexpr int kDeepestWrapper = 4;
  for (int depth = 0; depth < kDeepestWrapper; depth++) {
    std::vector<llvm::CallInst*> calls;
    for (llvm::Function& function : module) {
      if (!onlyLocksOrUnlocks(function)) continue;
      for (llvm::User* user : function.users())
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(user))
          if (call->getCalledFunction() == &function && call->getFunction() != &function)
            calls.push_back(call);
    }
    if (calls.empty()) return;
    for (llvm::CallInst* call : calls) {
      llvm::InlineFunctionInfo info;
      llvm::InlineFunction(*call, info);
    }
  }
}

using Releases = llvm::SetVector<llvm::Instruction*>;

// The releases at which the paths from `first` drop the lock. None if a path returns with it, or if
// code can enter the stretch without passing `first`.
Releases findReleases(llvm::Instruction& first, const llvm::Instruction& acquire) {
  llvm::DominatorTree dominators(*first.getFunction());
  Releases releases;
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> seen;
  std::vector<std::pair<llvm::Instruction*, int>> pending = {{&first, 0}};
  while (!pending.empty()) {
    auto [at, inner_locks] = pending.back();
    pending.pop_back();
    if (llvm::isa<llvm::ReturnInst>(at)) return {};
    if (at != &acquire && roleOf(*at) == Role::Acquire) inner_locks++;
    if (roleOf(*at) == Role::Release && inner_locks-- == 0) {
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
void wrapSpinningAttempt(llvm::Instruction& attempt) {
  llvm::DominatorTree dominators(*attempt.getFunction());
  llvm::LoopInfo loops(dominators);
  llvm::Loop* loop = loops.getLoopFor(attempt.getParent());
  llvm::BasicBlock* outside = loop ? loop->getLoopPredecessor() : nullptr;
  if (!outside) return;
  llvm::Instruction& first = *llvm::SplitEdge(outside, loop->getHeader())->getTerminator();
  if (Releases releases = findReleases(first, attempt); !releases.empty())
    wrapInTurns(first, releases);
}

void wrapAcquire(llvm::Instruction& acquire, const Context& context) {
  if (Releases releases = findReleases(acquire, acquire); !releases.empty())
    return wrapInTurns(acquire, releases);
  if (context.arch().simulated) return;
  printDiagnostic(
      "warning", locationOf(acquire),
      fmt::format("this lock is not unset on every path that follows; on {} two threads "
                  "of one wavefront that compete for it would wait for ever",
                  context.arch().name()));
}

}  // namespace

void takeTurns(llvm::Module& module, Context& context) {
  if (context.arch().isa != abi::Isa::Amdgcn) return;
  markGuardsNotTaken(module);
  inlineLockWrappers(module);
  for (llvm::Function& function : module) {
    if (function.use_empty() && function.hasLocalLinkage()) continue;
    for (llvm::Instruction* attempt : withRole(function, Role::Attempt))
      wrapSpinningAttempt(*attempt);
    for (llvm::Instruction* acquire : withRole(function, Role::Acquire))
      wrapAcquire(*acquire, context);
  }
  for (llvm::CallInst* marker : runtimeCalls(module, "__ferry_guard_not_taken"))
    marker->eraseFromParent();
}

}  // namespace ferry::passes
