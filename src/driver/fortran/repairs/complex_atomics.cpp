#include "driver/fortran/repairs/complex_atomics.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace ferry::driver {

void repairComplexAtomics(llvm::Module& module) {
  // Each takes the size, the variable, and then a temporary of the variable's type.
  for (const char* name : {"__atomic_load", "__atomic_store", "__atomic_compare_exchange"}) {
    llvm::Function* routine = module.getFunction(name);
    if (!routine) continue;
    for (llvm::User* user : routine->users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      auto* temporary = call ? llvm::dyn_cast<llvm::AllocaInst>(call->getArgOperand(2)) : nullptr;
      if (!temporary || !temporary->getAllocatedType()->isStructTy()) continue;
      uint64_t bytes = module.getDataLayout().getTypeStoreSize(temporary->getAllocatedType());
      call->setArgOperand(0, llvm::ConstantInt::get(call->getArgOperand(0)->getType(), bytes));
    }
  }
}

}  // namespace ferry::driver
