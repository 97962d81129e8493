#include "driver/fortran/repairs/teams_barriers.h"

#include <llvm/IR/InstIterator.h>

#include "passes/common/runtime_calls.h"

namespace ferry::driver {

// OpenMP allows no barrier directly in a teams region, so none of these is the user's.
void dropTeamsBarriers(llvm::Module& host) {
  constexpr unsigned kRegion = 2;
  for (llvm::CallInst* fork : passes::runtimeCalls(host, "__kmpc_fork_teams")) {
    auto* region = llvm::dyn_cast<llvm::Function>(fork->getArgOperand(kRegion));
    if (!region) continue;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(*region)))
      if (passes::externalCallee(instruction) == "__kmpc_barrier") instruction.eraseFromParent();
  }
}

}  // namespace ferry::driver
