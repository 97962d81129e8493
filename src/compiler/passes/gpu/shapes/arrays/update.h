// One statement that updates an element of a reduction's array.
#pragma once

#include <llvm/Analysis/ScalarEvolution.h>

#include "abi/reduction.h"
#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {

// *address = *address OP x OP y ...
struct Update {
  llvm::StoreInst* store;
  llvm::LoadInst* old;
  abi::TableOperation operation;

  llvm::Value* address() const { return old->getPointerOperand(); }
  // The x, if the update is just one OP; or null.
  llvm::Value* onlyOperand() const;
  // The element's place in the array, in bytes.
  llvm::Value* offset(llvm::IRBuilder<>& builder) const;
  // Erases the load and the store, and returns what the update would have made of `identity`.
  llvm::Value* takeContribution(llvm::Constant* identity) const;
};

std::optional<Update> asUpdate(llvm::StoreInst& store, llvm::ScalarEvolution& evolution);

// The update that combines this load's value with an element of some other array.
std::optional<Update> mergeOf(llvm::LoadInst& load, llvm::ScalarEvolution& evolution);

}  // namespace ferry::passes
