// The functions that one binary's kernels can point another's to on a GPU, through a stored address
// or an object's virtual functions. Each image calls its own copy: see number_functions.cpp.
#pragma once

#include "compiler/codegen/shared_variables.h"

namespace ferry::codegen {

// In lent code, a constant that names them all. A borrower that calls through a pointer takes it.
inline constexpr llvm::StringLiteral kCallable = "ferry.callable";

bool callsThroughPointer(const llvm::GlobalValue* symbol);

// Adds that constant to a library, for the addresses that its kernels or its `lent` code take.
void offerCallable(llvm::Module& library, const Symbols& lent);

// The live symbols and, if they call through a pointer, all that the module's own such constant and
// its lenders' can reach.
Symbols neededSymbols(llvm::Module& module);

// Says which lender the functions of `code` are from, unless each binary may define them alike.
void markOrigin(llvm::Module& code, uint64_t origin);

// Has the pipeline give each function the number that it has in the other images.
void numberCallable(llvm::Module& module);

}  // namespace ferry::codegen
