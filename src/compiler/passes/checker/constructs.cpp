#include "compiler/passes/checker/constructs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include "compiler/passes/openmp/loops.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes::checker {
namespace {

using abi::check::Step;

uint64_t numbersAskedFor(const Functions& functions) {
  uint64_t asks = 0;
  for (const llvm::Function* function : functions) {
    llvm::StringRef name = function->getName().rtrim('_');
    if (name == "omp_get_team_num") asks |= abi::check::kAsksForTeam;
    if (name == "omp_get_thread_num" || name == "omp_get_ancestor_thread_num")
      asks |= abi::check::kAsksForThread;
  }
  return asks;
}

// The inner half of `distribute parallel for` is given the bounds of the outer.
bool isCombinedRegion(const llvm::Function& function) {
  return function.arg_size() > 2 && function.getArg(2)->getName() == ".previous.lb.";
}

// Clang's loop counter is the local that starts as the lower bound.
llvm::Value* counterOf(llvm::Value& lower_bound) {
  for (llvm::User* user : lower_bound.users())
    for (llvm::User* next : user->users()) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(next);
      if (!llvm::isa<llvm::LoadInst>(user) || !store || store->getValueOperand() != user) continue;
      if (store->getPointerOperand()->getName().contains(".iv")) return store->getPointerOperand();
    }
  return nullptr;
}

using ConstFunctions = llvm::SmallPtrSet<const llvm::Function*, 16>;

// A flush orders two threads only if one of them has seen, by such a read, what the other wrote.
bool mayHearOthers(const llvm::Instruction& instruction) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return load->isAtomic() || load->isVolatile();
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return call->isIndirectCall() || startsWithAny(calleeName(*call), {"__atomic_", "ompx_"});
  return llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction);
}

class Announcer {
 public:
  // `deaf` are the functions that run only in kernels whose threads cannot hear from each other.
  Announcer(DeviceHooks& hooks, const ConstFunctions& deaf) : hooks_(hooks), deaf_(deaf) {}

  // On a GPU each thread of each team runs the kernel from its start.
  void beginTeams(llvm::Function& kernel, const Functions& reached, uint64_t asks) {
    for (llvm::Function* function : reached) {
      for (llvm::CallBase* call : callsIn(*function))
        if (auto teams = openmp::Teams::of(*call); teams && hooks_.onCpu())
          beginTeam(teams->region(), asks);
      if (!openmp::TargetRegion::in(*function).empty() || (function == &kernel && hooks_.onCpu()))
        beginTeam(*function, asks);
    }
  }

  void visit(llvm::Function& function) {
    announceReductions(function);
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (acquires(instruction)) hooks_.step(instruction.getNextNode(), Step::Acquire);
    bool in_team_loop = false;
    for (llvm::CallBase* call : callsIn(function)) {
      visitRegion(*call);
      visitLoop(*call, in_team_loop);
      visitSynchronization(*call);
    }
  }

 private:
  void beginTeam(llvm::Function& function, uint64_t asks) {
    if (!done_.insert(&function)) return;
    llvm::Instruction* start = usersStart(function);
    BuilderAt builder(start);
    hooks_.step(start, Step::TeamBegins, hooks_.ask(builder, "omp_get_team_num"),
                builder.getInt64(asks));
  }

  void visitRegion(llvm::CallBase& call) {
    Entry entry = openmp::entryOf(call);
    if (entry == Entry::PushThreads)
      hooks_.step(&call, Step::LimitThreads,
                  openmp::Clauses(call).value(openmp::Clauses::kThreads));
    if (calleeName(call) == "omp_set_num_threads")
      hooks_.step(&call, Step::LimitThreads, call.getArgOperand(0));
    if (entry == Entry::BeginSerial) {
      hooks_.step(&call, Step::LimitThreads, BuilderAt(&call).getInt32(1));
      fork(call);
    }
    if (entry == Entry::EndSerial) hooks_.step(after(call), Step::Join);
    auto parallel = openmp::Parallel::of(call);
    if (!parallel) return;
    if (parallel->inGpuStyle()) {
      BuilderAt builder(&call);
      llvm::Value* threads = parallel->threads();
      hooks_.step(&call, Step::LimitThreads,
                  builder.CreateSelect(builder.CreateIsNull(*parallel->condition()),
                                       llvm::ConstantInt::get(threads->getType(), 1), threads));
    }
    fork(call);
    hooks_.step(after(call), Step::Join);
    beginThreads(parallel->region());
  }

  // Only on cpu does a nested region get threads, which have to find the one that started it.
  void fork(llvm::CallBase& call) {
    BuilderAt builder(&call);
    hooks_.step(&call, Step::Fork,
                hooks_.onCpu() ? builder.CreateAdd(hooks_.ask(builder, "omp_get_thread_num"),
                                                   builder.getInt64(1))
                               : nullptr);
  }

  void beginThreads(llvm::Function& region) {
    if (!done_.insert(&region)) return;
    llvm::Instruction* start = gatherLocals(region);
    BuilderAt builder(start);
    llvm::Value* team = hooks_.ask(builder, "omp_get_team_num");
    if (hooks_.onCpu()) {
      llvm::Value* forker =
          builder.CreateAdd(hooks_.ask(builder, "omp_get_ancestor_thread_num", builder.getInt32(1)),
                            builder.getInt64(1));
      team = builder.CreateOr(team, builder.CreateShl(forker, 32));
    }
    llvm::Value* level = builder.CreateShl(hooks_.ask(builder, "omp_get_level"), 32);
    hooks_.step(start, Step::ThreadBegins, team,
                builder.CreateOr(level, hooks_.ask(builder, "omp_get_thread_num")));
    for (llvm::Instruction* exit : exitsOf(region)) hooks_.step(exit, Step::ThreadEnds);
  }

  void visitLoop(llvm::CallBase& call, bool& in_team_loop) {
    if (auto loop = openmp::WorksharingLoop::of(call);
        loop && loop->entry() != Entry::DispatchInit) {
      in_team_loop = loop->isAmongTeams();
      followCounter(*loop->slot(kLower), in_team_loop ? Step::TeamIteration
                                         : isCombinedRegion(*call.getFunction())
                                             ? Step::CombinedIteration
                                             : Step::ThreadIteration);
    }
    if (openmp::calls(call, {Entry::ThreadsFini, Entry::TeamsFini, Entry::DispatchDeinit}))
      hooks_.step(&call, in_team_loop ? Step::TeamLoopEnds : Step::ThreadLoopEnds);
    if (auto loop = openmp::CallbackLoop::of(call)) visitCallbackLoop(*loop);
  }

  void followCounter(llvm::Value& lower_bound, Step step) {
    llvm::Value* counter = counterOf(lower_bound);
    if (!counter || !done_.insert(counter)) return;
    llvm::Value* loop = numberOfLoop();
    for (llvm::User* user : counter->users())
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
        hooks_.step(store->getNextNode(), step, store->getValueOperand(), loop);
  }

  llvm::Value* numberOfLoop() {
    return llvm::ConstantInt::get(hooks_.module().getContext(), llvm::APInt(64, ++loops_));
  }

  // Flang's loop bodies are functions of the iteration's number, and Ferry adds the barrier that
  // ends a `do`.
  void visitCallbackLoop(openmp::CallbackLoop loop) {
    if (done_.insert(&loop.body()))
      hooks_.step(gatherLocals(loop.body()),
                  !loop.isAmongThreads() ? Step::TeamIteration
                  : loop.isAmongTeams()  ? Step::CombinedIteration
                                         : Step::ThreadIteration,
                  loop.body().getArg(0), numberOfLoop());
    llvm::Instruction* next = after(loop.call());
    hooks_.step(next, loop.isAmongThreads() ? Step::ThreadLoopEnds : Step::TeamLoopEnds);
    if (loop.endsWithBarrier()) hooks_.step(next, Step::Barrier);
  }

  void visitSynchronization(llvm::CallBase& call) {
    using openmp::LockRole;
    if (openmp::Barrier::is(call)) hooks_.step(&call, Step::Barrier);
    LockRole role = openmp::lockRoleOf(call);
    if (role == LockRole::Acquire) hooks_.step(after(call), Step::Lock, openmp::lockOf(call));
    if (role == LockRole::Release) hooks_.step(&call, Step::Unlock, openmp::lockOf(call));
    // All `ordered` sections count as one lock.
    llvm::Value* order = llvm::ConstantInt::get(call.getContext(), llvm::APInt(64, 1));
    if (openmp::calls(call, Entry::Ordered)) hooks_.step(after(call), Step::Lock, order);
    if (openmp::calls(call, Entry::EndOrdered)) hooks_.step(&call, Step::Unlock, order);
    if (role == LockRole::Attempt || openmp::calls(call, Entry::DoacrossWait) ||
        (openmp::calls(call, Entry::Flush) && fencesMayOrder(call)))
      hooks_.step(&call, Step::Acquire);
  }

  // The merging of a reduction lies between its runtime call and where the ways from it meet.
  void announceReductions(llvm::Function& function) {
    std::vector<openmp::Reduction> reductions = openmp::Reduction::in(function);
    if (reductions.empty()) return;
    llvm::PostDominatorTree tree(function);
    for (openmp::Reduction reduction : reductions) {
      llvm::BasicBlock* meeting = tree.getNode(reduction->getParent())->getIDom()->getBlock();
      hooks_.step(&reduction.call(), Step::Suspend);
      if (meeting) hooks_.step(&*meeting->getFirstInsertionPt(), Step::Resume);
    }
  }

  bool fencesMayOrder(const llvm::Instruction& fence) const {
    return !deaf_.contains(fence.getFunction());
  }

  bool acquires(const llvm::Instruction& instruction) const {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      return isAcquireOrStronger(load->getOrdering());
    if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
      return isAcquireOrStronger(update->getOrdering());
    if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
      return isAcquireOrStronger(exchange->getSuccessOrdering());
    return llvm::isa<llvm::FenceInst>(instruction) && fencesMayOrder(instruction);
  }

  DeviceHooks& hooks_;
  const ConstFunctions& deaf_;
  uint64_t loops_ = 0;
  llvm::SetVector<llvm::Value*> done_;
};

}  // namespace

Functions reachableFrom(llvm::Function& start) {
  Functions reached;
  reached.insert(&start);
  for (size_t index = 0; index < reached.size(); index++)
    for (llvm::Instruction& instruction : llvm::instructions(*reached[index]))
      for (llvm::Value* operand : instruction.operand_values())
        if (auto* function = llvm::dyn_cast<llvm::Function>(operand->stripPointerCastsAndAliases()))
          reached.insert(function);
  return reached;
}

llvm::Instruction* usersStart(llvm::Function& function) {
  auto starts = openmp::TargetRegion::in(function);
  return starts.empty() ? gatherLocals(function) : &*starts[0].usersCode().getFirstInsertionPt();
}

std::vector<llvm::Instruction*> usersExits(llvm::Function& function) {
  std::vector<llvm::CallInst*> ends = openmp::callsOf(function, Entry::TargetDeinit);
  return ends.empty() ? exitsOf(function)
                      : std::vector<llvm::Instruction*>(ends.begin(), ends.end());
}

void announceConstructs(llvm::ArrayRef<llvm::Function*> kernels, DeviceHooks& hooks) {
  // The announcements ask for the same numbers, so the program's own questions are found first.
  std::vector<std::pair<Functions, uint64_t>> reached;
  ConstFunctions deaf, hearing;
  for (llvm::Function* kernel : kernels) {
    Functions functions = reachableFrom(*kernel);
    bool hears = llvm::any_of(functions, [](llvm::Function* function) {
      return llvm::any_of(llvm::instructions(*function), mayHearOthers);
    });
    (hears ? hearing : deaf).insert_range(functions);
    reached.emplace_back(functions, numbersAskedFor(functions));
  }
  deaf.remove_if([&](const llvm::Function* function) { return hearing.contains(function); });
  Announcer announcer(hooks, deaf);
  for (llvm::Function& function : hooks.module())
    if (!function.isDeclaration()) announcer.visit(function);
  for (auto [kernel, found] : llvm::zip(kernels, reached))
    announcer.beginTeams(*kernel, found.first, found.second);
}

}  // namespace ferry::passes::checker
