#include "compiler/passes/sim/callees.h"

#include <llvm/IR/Module.h>

#include "compiler/passes/common/editing.h"

namespace ferry::passes::sim {

Functions calleesOf(llvm::CallBase& call) {
  Functions callees;
  llvm::Value* target = call.getCalledOperand()->stripPointerCastsAndAliases();
  if (auto* direct = llvm::dyn_cast<llvm::Function>(target)) {
    if (!direct->isDeclaration()) callees.insert(direct);
    return callees;
  }
  for (llvm::Function& function : *call.getModule())
    if (!function.isDeclaration() && function.getFunctionType() == call.getFunctionType() &&
        function.hasAddressTaken())
      callees.insert(&function);
  return callees;
}

Functions calleesOf(llvm::Function& function) {
  Functions callees;
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function))
    callees.insert_range(calleesOf(*call));
  return callees;
}

Functions reachableFrom(llvm::Function& function) {
  Functions reached;
  reached.insert(&function);
  for (size_t i = 0; i < reached.size(); i++) reached.insert_range(calleesOf(*reached[i]));
  return reached;
}

}  // namespace ferry::passes::sim
