// The variables that an image shares with others: see abi/sharing.h.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include "compiler/codegen/device_link.h"

namespace ferry::codegen {

// Attributes of a variable in lent code: its name in the lender's image, and, once it has been
// borrowed, the lender's fingerprint in hexadecimal.
inline constexpr llvm::StringLiteral kLentAs = "ferry-lent-as", kLentBy = "ferry-lent-by";

using Symbols = llvm::SetVector<llvm::GlobalValue*>;

// The roots and all that they refer to, without looking into a leaf.
Symbols reachableFrom(llvm::ArrayRef<llvm::GlobalValue*> roots,
                      llvm::function_ref<bool(const llvm::GlobalValue&)> is_leaf);
// What the kernels, the constructors and the variables that the host looks up can reach.
Symbols liveSymbols(llvm::Module& module);

// A kernel, a lock or a table that a front end made, of which each image has its own.
bool isBookkeeping(const llvm::GlobalValue& symbol);
// A variable that can change, and of which a device has one copy.
bool holdsState(const llvm::GlobalValue& symbol);
// Has the image keep it where the runtime can look it up.
void exportVariable(llvm::GlobalVariable& variable);

// Makes code reach each borrowed variable through a pointer, and likewise those of its own that
// `may_have_twin` picks. Returns them all.
std::vector<SharedVariable> pointToSharedVariables(
    llvm::Module& module, llvm::function_ref<bool(const llvm::GlobalVariable&)> may_have_twin);

}  // namespace ferry::codegen
