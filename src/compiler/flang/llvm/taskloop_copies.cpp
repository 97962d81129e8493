#include "compiler/flang/llvm/taskloop_copies.h"

#include "compiler/passes/openmp/tasks.h"

namespace ferry::flang {

void repairTaskloopCopies(llvm::Module& device) {
  for (auto loop : passes::openmp::TaskSpawn::in(device, passes::Entry::Taskloop)) {
    llvm::Function* copier = loop.copier();
    if (!copier) continue;
    for (llvm::Argument* task : {copier->getArg(0), copier->getArg(1)})
      for (llvm::User* user : llvm::to_vector(task->users()))
        if (auto* captures = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
          llvm::IRBuilder<> builder(captures);
          passes::replaceAndErase(*captures, builder.CreateLoad(builder.getPtrTy(), task));
        }
  }
}

}  // namespace ferry::flang
