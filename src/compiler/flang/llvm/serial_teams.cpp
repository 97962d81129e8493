#include "compiler/flang/llvm/serial_teams.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::flang {
namespace {

enum ForkOperand : unsigned { kPlace = 0, kRegion = 2, kCondition = 3 };

bool sharesLoopAmongTeams(const llvm::Function& region) {
  return llvm::any_of(llvm::instructions(region), [](const llvm::Instruction& instruction) {
    return passes::externalCallee(instruction).starts_with("__kmpc_dist_");
  });
}

}  // namespace

void repairSerialTeams(llvm::Module& host) {
  for (llvm::CallInst* fork : passes::runtimeCalls(host, "__kmpc_fork_call_if")) {
    auto* region = llvm::dyn_cast<llvm::Function>(fork->getArgOperand(kRegion));
    if (!region || !sharesLoopAmongTeams(*region)) continue;
    llvm::IRBuilder<> builder(fork);
    llvm::Value* place = fork->getArgOperand(kPlace);
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
        builder.CreateIsNull(fork->getArgOperand(kCondition)), fork->getIterator(), false));
    llvm::Value* thread =
        passes::callRuntime(builder, "__kmpc_global_thread_num", builder.getInt32Ty(), place);
    passes::callRuntime(builder, "__kmpc_push_num_threads", builder.getVoidTy(),
                        {place, thread, builder.getInt32(1)});
    fork->setArgOperand(kCondition, builder.getInt32(1));
  }
}

}  // namespace ferry::flang
