#include "compiler/passes/gpu/regions/repair_teams_loop.h"

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/gpu/shapes/static_init.h"

namespace ferry::passes {

void repairTeamsLoop(llvm::Module& module, Context& context) {
  CallGraph graph(module);
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    for (llvm::Function* function :
         graph.reachable({kernel}, {.parallel_regions = false, .pointers = false})) {
      for (llvm::CallInst* init : callsIn(*function, kDistributeInit)) {
        if (!dealsOneChunkPerBlock(*init) || passesChunksOn(*init)) continue;
        init->setArgOperand(kChunk,
                            llvm::ConstantInt::get(init->getArgOperand(kChunk)->getType(), 1));
        context.info(*kernel).mode = abi::KernelMode::Generic;
      }
    }
  }
}

}  // namespace ferry::passes
