#include "driver/fortran/repairs/deferred_copies.h"

#include <llvm/IR/Dominators.h>

#include <map>

#include "passes/common/runtime_calls.h"

namespace ferry::driver {

// Any other block from malloc is put to use at once, and so stays where it is.
void repairDeferredCopies(llvm::Module& host) {
  std::map<llvm::Function*, llvm::DominatorTree> deferring;
  for (llvm::CallInst* task : passes::runtimeCalls(host, "__kmpc_omp_target_task_alloc"))
    deferring.try_emplace(task->getFunction(), *task->getFunction());
  for (llvm::CallInst* allocation : passes::runtimeCalls(host, "malloc")) {
    if (!deferring.contains(allocation->getFunction()) || allocation->use_empty() ||
        !llvm::isa<llvm::Constant>(allocation->getArgOperand(0)) ||
        llvm::any_of(allocation->users(), llvm::IsaPred<llvm::PHINode>))
      continue;
    const llvm::DominatorTree& dominators = deferring.at(allocation->getFunction());
    auto* first = llvm::cast<llvm::Instruction>(allocation->user_back());
    for (llvm::User* user : allocation->users())
      first = dominators.findNearestCommonDominator(first, llvm::cast<llvm::Instruction>(user));
    auto is_free = [](llvm::User* user) {
      return passes::externalCallee(*llvm::cast<llvm::Instruction>(user)) == "free";
    };
    if (llvm::none_of(allocation->users(), is_free)) allocation->moveBefore(first->getIterator());
  }
}

}  // namespace ferry::driver
