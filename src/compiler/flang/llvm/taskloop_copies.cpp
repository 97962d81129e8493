#include "compiler/flang/llvm/taskloop_copies.h"

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::flang {

void repairTaskloopCopies(llvm::Module& device) {
  for (llvm::CallInst* loop : passes::runtimeCallsStartingWith(device, "__kmpc_taskloop")) {
    auto* copier = llvm::dyn_cast<llvm::Function>(loop->getArgOperand(loop->arg_size() - 1));
    if (!copier) continue;
    for (llvm::Argument* task : {copier->getArg(0), copier->getArg(1)})
      for (llvm::User* user : llvm::to_vector(task->users()))
        if (auto* captures = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
          llvm::IRBuilder<> builder(captures);
          captures->replaceAllUsesWith(builder.CreateLoad(builder.getPtrTy(), task));
          captures->eraseFromParent();
        }
  }
}

}  // namespace ferry::flang
