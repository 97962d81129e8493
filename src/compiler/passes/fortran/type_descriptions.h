#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Device code calls this with a type's description from either side, and gets the device's.
inline constexpr llvm::StringLiteral kOwnDescription = "__ferry_own_description";
// After a description's name: the device variable that holds its address. Fortran names have no X.
inline constexpr llvm::StringLiteral kDescriptionHolderSuffix = "Xon_device";

void findTypeDescriptions(llvm::Module& module, Context& context);

}  // namespace ferry::passes
