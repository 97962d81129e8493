#include "compiler/flang/llvm/complex_atomics.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace ferry::flang {
namespace {

// The temporary may belong to an outer function, so its type is known from how it is used.
llvm::Type* complexAt(const llvm::Value& temporary) {
  for (const llvm::User* user : temporary.users())
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(user))
      if (llvm::Type* type = llvm::getLoadStoreType(user); type->isStructTy()) return type;
  return nullptr;
}

}  // namespace

void repairComplexAtomics(llvm::Module& module) {
  // Each takes the size, the variable, and then a temporary of the variable's type.
  for (const char* name : {"__atomic_load", "__atomic_store", "__atomic_compare_exchange"}) {
    llvm::Function* routine = module.getFunction(name);
    if (!routine) continue;
    for (llvm::User* user : routine->users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      llvm::Type* type = call ? complexAt(*call->getArgOperand(2)) : nullptr;
      if (!type) continue;
      uint64_t bytes = module.getDataLayout().getTypeStoreSize(type);
      call->setArgOperand(0, llvm::ConstantInt::get(call->getArgOperand(0)->getType(), bytes));
    }
  }
}

}  // namespace ferry::flang
