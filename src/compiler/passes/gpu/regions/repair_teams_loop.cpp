// For `target` with a separate `teams loop`, Clang 22 writes the loop of a combined construct but
// leaves out the parallel region: every thread runs the first iteration of each chunk, and nothing
// runs the others. This pass takes such a kernel, and gives a generic one with chunks of one
// iteration.
#include "compiler/passes/gpu/regions/repair_teams_loop.h"

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/openmp/loops.h"

namespace ferry::passes {

void repairTeamsLoop(llvm::Module& module, Context& context) {
  CallGraph graph(module);
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    for (llvm::Function* function :
         graph.reachable({kernel}, {.parallel_regions = false, .pointers = false})) {
      for (auto init : openmp::WorksharingLoop::in(*function, Entry::TeamsInit)) {
        if (!init.dealsOneChunkPerBlock() || init.passesChunksOn()) continue;
        init.chunk().set(llvm::ConstantInt::get(init.chunk()->getType(), 1));
        context.info(*kernel).mode = abi::KernelMode::Generic;
      }
    }
  }
}

}  // namespace ferry::passes
