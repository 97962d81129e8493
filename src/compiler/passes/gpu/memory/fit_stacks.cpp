// Takes kernels whose variables are all on the stack, and leaves none that is unoptimised with more
// stack than a GPU thread can have. At -O0 a reduced array is copied up to six times, so a program
// that builds at -O2 could otherwise not be built for a debugger.
//
// The largest variables go to the heap. Where the program leaves the number of teams open, the
// kernel gets no more of them than the heap has room for.
#include "compiler/passes/gpu/memory/fit_stacks.h"

#include <algorithm>
#include <functional>

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/gpu/memory/move_variable.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// AMD's limit, which is the lowest, less some room for spills and the device runtime.
constexpr uint64_t kMostStackBytes = 112 << 10;
// Half of the default heap, shared by teams of the default size.
constexpr uint64_t kHeapBytesPerThreadOfATeam = (128 << 20) / 256;

uint64_t bytesOf(const llvm::AllocaInst* variable) {
  return variable->getAllocationSize(variable->getDataLayout())->getFixedValue();
}

// What the optimiser will leave of other functions' variables is not known yet.
std::vector<llvm::AllocaInst*> unoptimisedVariables(const FunctionSet& functions,
                                                    const Context& context) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Function* function : functions) {
    if (context.options().opt_level != 0 && !function->hasOptNone()) continue;
    for (llvm::Instruction& instruction : function->getEntryBlock())
      if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
        if (variable->isStaticAlloca()) variables.push_back(variable);
  }
  return variables;
}

// Returns the bytes moved.
uint64_t moveLargest(std::vector<llvm::AllocaInst*> variables) {
  std::ranges::sort(variables, std::greater(), bytesOf);
  uint64_t total = llvm::sum_of(llvm::map_range(variables, bytesOf)), moved = 0;
  for (llvm::AllocaInst* variable : variables) {
    if (total - moved <= kMostStackBytes) break;
    moved += bytesOf(variable);
    moveToHeap(*variable);
  }
  return moved;
}

}  // namespace

void fitStacks(llvm::Module& module, Context& context) {
  CallGraph graph(module);
  for (openmp::TargetRegion region : openmp::TargetRegion::in(module)) {
    llvm::Function* kernel = region->getFunction();
    uint64_t moved = moveLargest(unoptimisedVariables(graph.reachable({kernel}, {}), context));
    if (moved != 0 && !region.hasNumTeams())
      context.info(*kernel).max_teams = std::max<uint64_t>(kHeapBytesPerThreadOfATeam / moved, 1);
  }
}

}  // namespace ferry::passes
