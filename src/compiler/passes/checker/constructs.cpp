#include "compiler/passes/checker/constructs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include "compiler/passes/common/callback_loops.h"

namespace ferry::passes::checker {
namespace {

using abi::check::Step;

constexpr unsigned kForkRegion = 2, kPushedThreads = 2, kCriticalName = 2;
enum ParallelOperand : unsigned { kIf = 2, kThreads, kParallelRegion = 5 };
enum StaticLoopOperand : unsigned { kSchedule = 2, kStaticLower = 4 };
constexpr unsigned kDispatchLower = 3, kCallbackBody = 1;
constexpr uint64_t kDistributeChunked = 91, kDistribute = 92;

llvm::Function* functionAt(const llvm::CallBase& call, unsigned operand) {
  return llvm::dyn_cast<llvm::Function>(call.getArgOperand(operand)->stripPointerCasts());
}

llvm::CallBase* startCallOf(llvm::Function& function) {
  for (llvm::CallBase* call : callsIn(function))
    if (calleeName(*call) == "__kmpc_target_init") return call;
  return nullptr;
}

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

bool isTeamLoop(const llvm::CallBase& call) {
  if (calleeName(call).starts_with("__kmpc_distribute_")) return true;
  const auto* schedule = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(kSchedule));
  return schedule && (schedule->equalsInt(kDistribute) || schedule->equalsInt(kDistributeChunked));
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

// All `ordered` sections count as one lock.
llvm::Value* lockOf(const llvm::CallBase& call) {
  llvm::StringRef name = calleeName(call);
  if (name.ends_with("_ordered"))
    return llvm::ConstantInt::get(call.getContext(), llvm::APInt(64, 1));
  return call.getArgOperand(name.contains("_critical") ? kCriticalName : 0);
}

class Announcer {
 public:
  explicit Announcer(DeviceHooks& hooks) : hooks_(hooks) {}

  // On a GPU each thread of each team runs the kernel from its start.
  void beginTeams(llvm::Function& kernel, const Functions& reached, uint64_t asks) {
    for (llvm::Function* function : reached) {
      for (llvm::CallBase* call : callsIn(*function))
        if (llvm::Function* teams = teamsRegionOf(*call); teams && hooks_.onCpu())
          beginTeam(*teams, asks);
      if (startCallOf(*function) || (function == &kernel && hooks_.onCpu()))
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
    llvm::StringRef name = calleeName(call);
    if (name.starts_with("__kmpc_push_num_threads"))
      hooks_.step(&call, Step::LimitThreads, call.getArgOperand(kPushedThreads));
    if (name == "omp_set_num_threads")
      hooks_.step(&call, Step::LimitThreads, call.getArgOperand(0));
    if (name == "__kmpc_serialized_parallel") {
      hooks_.step(&call, Step::LimitThreads, BuilderAt(&call).getInt32(1));
      fork(call);
    }
    if (name == "__kmpc_end_serialized_parallel") hooks_.step(after(call), Step::Join);

    llvm::Function* region = parallelRegionOf(call);
    if (!region) return;
    if (name.starts_with("__kmpc_parallel_")) {
      BuilderAt builder(&call);
      llvm::Value* threads = call.getArgOperand(kThreads);
      hooks_.step(&call, Step::LimitThreads,
                  builder.CreateSelect(builder.CreateIsNull(call.getArgOperand(kIf)),
                                       llvm::ConstantInt::get(threads->getType(), 1), threads));
    }
    fork(call);
    hooks_.step(after(call), Step::Join);
    beginThreads(*region);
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
    llvm::Instruction* start = startOf(region);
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
    llvm::StringRef name = calleeName(call);
    if (!name.starts_with("__kmpc_")) return;
    Step among_threads =
        isCombinedRegion(*call.getFunction()) ? Step::CombinedIteration : Step::ThreadIteration;
    if (name.contains("_static_init_")) {
      in_team_loop = isTeamLoop(call);
      followCounter(*call.getArgOperand(kStaticLower),
                    in_team_loop ? Step::TeamIteration : among_threads);
    } else if (name.starts_with("__kmpc_dispatch_next_")) {
      in_team_loop = false;
      followCounter(*call.getArgOperand(kDispatchLower), among_threads);
    } else if (name.ends_with("_static_fini") || name == "__kmpc_dispatch_deinit") {
      hooks_.step(&call, in_team_loop ? Step::TeamLoopEnds : Step::ThreadLoopEnds);
    } else if (name.contains("_static_loop_")) {
      visitCallbackLoop(call, name.contains("_distribute_"), name.contains("_for_"));
    }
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
  void visitCallbackLoop(llvm::CallBase& call, bool teams, bool threads) {
    llvm::Function* body = functionAt(call, kCallbackBody);
    if (body && done_.insert(body))
      hooks_.step(startOf(*body),
                  !threads ? Step::TeamIteration
                  : teams  ? Step::CombinedIteration
                           : Step::ThreadIteration,
                  body->getArg(0), numberOfLoop());
    llvm::Instruction* next = after(call);
    hooks_.step(next, threads ? Step::ThreadLoopEnds : Step::TeamLoopEnds);
    if (!teams && !hasNowait(call)) hooks_.step(next, Step::Barrier);
  }

  void visitSynchronization(llvm::CallBase& call) {
    llvm::StringRef name = calleeName(call).rtrim('_');
    auto is = [&](std::initializer_list<llvm::StringRef> names) {
      return llvm::is_contained(names, name);
    };
    if (name.starts_with("__kmpc_barrier") || is({"__kmpc_cancel_barrier", "__kmpc_copyprivate"}))
      hooks_.step(&call, Step::Barrier);
    if (is({"__kmpc_critical", "__kmpc_critical_with_hint", "__kmpc_ordered", "omp_set_lock",
            "omp_set_nest_lock"}))
      hooks_.step(after(call), Step::Lock, lockOf(call));
    if (is({"__kmpc_end_critical", "__kmpc_end_ordered", "omp_unset_lock", "omp_unset_nest_lock"}))
      hooks_.step(&call, Step::Unlock, lockOf(call));
    if (is({"__kmpc_flush", "__kmpc_doacross_wait", "omp_test_lock", "omp_test_nest_lock"}) ||
        name.starts_with("ompx_sync_block"))
      hooks_.step(&call, Step::Acquire);
  }

  // The merging of a reduction lies between its runtime call and where the ways from it meet.
  void announceReductions(llvm::Function& function) {
    std::vector<llvm::CallBase*> calls = callsIn(function);
    std::erase_if(calls, [](const llvm::CallBase* call) {
      llvm::StringRef name = calleeName(*call);
      return !name.starts_with("__kmpc_reduce") &&
             !(name.starts_with("__kmpc_nvptx_") && name.contains("_reduce_"));
    });
    if (calls.empty()) return;
    llvm::PostDominatorTree tree(function);
    for (llvm::CallBase* call : calls) {
      llvm::BasicBlock* meeting = tree.getNode(call->getParent())->getIDom()->getBlock();
      hooks_.step(call, Step::Suspend);
      if (meeting) hooks_.step(&*meeting->getFirstInsertionPt(), Step::Resume);
    }
  }

  static bool acquires(const llvm::Instruction& instruction) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      return isAcquireOrStronger(load->getOrdering());
    if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
      return isAcquireOrStronger(update->getOrdering());
    if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
      return isAcquireOrStronger(exchange->getSuccessOrdering());
    return llvm::isa<llvm::FenceInst>(instruction);
  }

  DeviceHooks& hooks_;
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

llvm::Function* teamsRegionOf(llvm::CallBase& call) {
  if (calleeName(call) == "__kmpc_fork_teams") return functionAt(call, kForkRegion);
  // In GPU-style code it is a plain call from the kernel, with two thread numbers in front.
  llvm::Function* callee = call.getCalledFunction();
  bool outlined = callee && (callee->getName().contains("..omp_par") ||
                             callee->getName().ends_with("_omp_outlined"));
  return outlined && call.arg_size() >= 2 && startCallOf(*call.getFunction()) ? callee : nullptr;
}

llvm::Function* parallelRegionOf(const llvm::CallBase& call) {
  if (calleeName(call).starts_with("__kmpc_fork_call")) return functionAt(call, kForkRegion);
  return calleeName(call).starts_with("__kmpc_parallel_") ? functionAt(call, kParallelRegion)
                                                          : nullptr;
}

llvm::Instruction* usersStart(llvm::Function& function) {
  llvm::CallBase* call = startCallOf(function);
  if (!call) return startOf(function);
  return &*call->getParent()->getTerminator()->getSuccessor(0)->getFirstInsertionPt();
}

std::vector<llvm::Instruction*> usersExits(llvm::Function& function) {
  std::vector<llvm::Instruction*> exits;
  for (llvm::CallBase* call : callsIn(function))
    if (calleeName(*call) == "__kmpc_target_deinit") exits.push_back(call);
  return exits.empty() ? exitsOf(function) : exits;
}

void announceConstructs(llvm::ArrayRef<llvm::Function*> kernels, DeviceHooks& hooks) {
  // The announcements ask for the same numbers, so the program's own questions are found first.
  std::vector<std::pair<Functions, uint64_t>> reached;
  for (llvm::Function* kernel : kernels) {
    Functions functions = reachableFrom(*kernel);
    reached.emplace_back(functions, numbersAskedFor(functions));
  }
  Announcer announcer(hooks);
  for (llvm::Function& function : hooks.module())
    if (!function.isDeclaration()) announcer.visit(function);
  for (auto [kernel, found] : llvm::zip(kernels, reached))
    announcer.beginTeams(*kernel, found.first, found.second);
}

}  // namespace ferry::passes::checker
