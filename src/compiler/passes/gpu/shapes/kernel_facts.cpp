#include "compiler/passes/gpu/shapes/kernel_facts.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/fortran/array_sums.h"
#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/shapes/strided_loops.h"

namespace ferry::passes {
namespace {

// The field is 0 without the clause, and negative when its value is not a constant.
bool hasNumTeamsClause(llvm::CallInst& start) {
  constexpr unsigned kMaxTeams = 6;
  auto& environment =
      *llvm::cast<llvm::GlobalVariable>(start.getArgOperand(0)->stripPointerCasts());
  return !environment.getInitializer()
              ->getAggregateElement(0U)
              ->getAggregateElement(kMaxTeams)
              ->isNullValue();
}

// Flang asks for the team's size only to tell the runtime.
bool isFrontEndsQuery(llvm::Instruction& answer) {
  if (!answer.hasOneUse()) return false;
  auto& user = *llvm::cast<llvm::Instruction>(answer.user_back());
  return user.isCast() ? isFrontEndsQuery(user) : externalCallee(user).contains("_static_loop_");
}

bool worksForAThreadAsATeam(llvm::CallInst& call) {
  llvm::StringRef callee = externalCallee(call);
  if (callee.starts_with(kThreadCallbackLoop)) return isOutlined(*call.getFunction());
  if (callee.starts_with(kRegionArray)) return false;
  for (llvm::StringRef prefix : {"__kmpc_target_", "__kmpc_distribute_static_", "__kmpc_barrier",
                                 "__kmpc_flush", "__kmpc_get_hardware_num_threads_in_block",
                                 "__kmpc_global_thread_num", "omp_is_initial_device"})
    if (callee.starts_with(prefix)) return true;
  // Many more threads would hold heap memory at once.
  for (llvm::StringRef prefix : {"__kmpc_", "omp", "_Zn", "__ferry_allocate_variable"})
    if (callee.starts_with(prefix)) return false;
  return true;
}

void noteCall(llvm::CallInst& call, bool sequential, KernelFacts& facts) {
  if (!calleeOf(call) && !call.isInlineAsm()) {
    facts.sees_launch_shape = facts.needs_real_teams = "it calls a function through a pointer";
    facts.sees_thread_limit = true;
    if (sequential)
      facts.needs_main_thread = "its sequential code calls a function through a pointer";
    return;
  }
  llvm::StringRef callee = externalCallee(call);
  if (callee.empty() || isFrontEndsQuery(call)) return;
  facts.forks |= callee == kParallelCall;
  facts.distributes |= callee.starts_with("__kmpc_distribute_");
  facts.has_ordered_loop |= callee == "__kmpc_ordered" || callee == "__kmpc_doacross_init";
  facts.sees_thread_limit |= callee.ends_with("thread_limit") || callee == "omp_get_max_threads";
  if (callee == "__kmpc_target_init") facts.has_num_teams = hasNumTeamsClause(call);

  std::string calls = "it calls " + callee.str();
  if (callee.starts_with("omp") && (callee.contains("team") || callee.contains("thread")))
    facts.sees_launch_shape = calls;
  if (!worksForAThreadAsATeam(call))
    facts.needs_real_teams = callee.starts_with("__") ? "it holds another OpenMP construct" : calls;
  if (sequential && callee.starts_with("omp_set_"))
    facts.needs_main_thread = "its sequential code calls " + callee.str();
  if (sequential && callee.contains("task"))
    facts.needs_main_thread = "its sequential code makes tasks";
}

}  // namespace

KernelFacts findKernelFacts(llvm::Function& kernel, const CallGraph& graph) {
  KernelFacts facts;
  FunctionSet sequential =
      graph.reachable({&kernel}, {.parallel_regions = false, .pointers = false});
  std::vector<llvm::Function*> fork_directly, allocate_directly;
  for (llvm::Function* function : graph.reachable({&kernel}, {.pointers = false})) {
    if (!callsIn(*function, "malloc").empty() || !callsIn(*function, "free").empty())
      allocate_directly.push_back(function);
    for (llvm::Instruction& instruction : llvm::instructions(*function))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
        noteCall(*call, sequential.contains(function), facts);
    if (sequential.contains(function) && !callsIn(*function, kParallelCall).empty())
      fork_directly.push_back(function);
  }
  // Returns whether all the sequential functions that lead to those can be inlined.
  auto collect = [&](const std::vector<llvm::Function*>& callees, FunctionSet& inlinable) {
    bool all = true;
    for (llvm::Function* function : graph.callers(callees)) {
      if (!sequential.contains(function)) continue;
      if (graph.isRecursive(*function) || function->isVarArg())
        all = false;
      else
        inlinable.insert(function);
    }
    return all;
  };
  if (!collect(fork_directly, facts.forking))
    facts.needs_main_thread = "a recursive or variadic function starts a parallel region";
  if (!collect(allocate_directly, facts.allocating)) facts.needs_real_teams = "it calls malloc";
  return facts;
}

}  // namespace ferry::passes
