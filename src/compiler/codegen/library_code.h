// The two halves of sharing device code as bitcode: see abi/sharing.h. Both work on the linked,
// unoptimised IR of the front ends.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "compiler/codegen/device_link.h"
#include "compiler/passes/context.h"

namespace ferry::codegen {

// Gives the variables that are local to a library's `index`th input names that no other input has,
// and that are the same for every architecture.
void nameLocalVariables(llvm::Module& input, size_t index);

// Fills in the code that a library lends and its fingerprint, and has the library's own image keep
// the variables that this code uses.
void lendCode(llvm::Module& library, const abi::Arch& arch, LinkedImage& linked);

// Links in what the module lacks and the lenders have, and lists those that it took from. Returns
// the names of the module's own variables that a lender defines too.
llvm::StringSet<> borrowCode(llvm::Module& module, std::span<const Lender> lenders,
                             passes::Context& context, LinkedImage& linked);

}  // namespace ferry::codegen
