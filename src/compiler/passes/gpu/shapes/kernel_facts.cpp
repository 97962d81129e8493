#include "compiler/passes/gpu/shapes/kernel_facts.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/fortran/array_sums.h"
#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/shapes/strided_loops.h"
#include "compiler/passes/openmp/loops.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

bool worksForAThreadAsATeam(llvm::CallInst& call) {
  using enum Entry;
  if (openmp::calls(call, ThreadsLoop)) return openmp::isOutlined(*call.getFunction());
  if (!openmp::calls(call, None))
    return openmp::calls(call, {TargetInit, TargetDeinit, TeamsInit, TeamsFini, TeamsLoop, Barrier,
                                Flush, BlockThreads, ThreadNumber});
  llvm::StringRef callee = externalCallee(call);
  // With the last two, many more threads would hold heap memory at once.
  return callee.starts_with("omp_is_initial_device") ||
         !startsWithAny(callee, {kRegionArray, "omp", "_Zn", "__ferry_allocate_variable"});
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
  if (callee.empty() || openmp::CallbackLoop::isOwnQuery(call)) return;
  facts.forks |= openmp::Parallel::is(call);
  facts.distributes |=
      openmp::calls(call, {Entry::TeamsInit, Entry::TeamsLoop, Entry::CombinedLoop});
  facts.has_ordered_loop |= openmp::calls(call, {Entry::Ordered, Entry::DoacrossInit});
  facts.sees_thread_limit |= callee.ends_with("thread_limit") || callee == "omp_get_max_threads";
  if (auto start = openmp::TargetRegion::of(call)) facts.has_num_teams = start->hasNumTeams();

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
    for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(*function))
      noteCall(*call, sequential.contains(function), facts);
    if (sequential.contains(function) && !openmp::Parallel::in(*function).empty())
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
