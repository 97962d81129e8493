#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Device code calls this with a type's description from either side, and gets the device's.
inline constexpr llvm::StringLiteral kOwnDescription = "__ferry_own_description";
// And with this one the host's, which every image on the device can look up.
inline constexpr llvm::StringLiteral kHostDescription = "__ferry_host_description";
// After a description's name: the device variable that holds its address. Fortran names have no X.
inline constexpr llvm::StringLiteral kDescriptionHolderSuffix = "Xon_device";

bool asksForDescription(const llvm::GlobalValue* symbol);
std::vector<std::string> descriptionHolders(const llvm::Module& module);

void findTypeDescriptions(llvm::Module& module, Context& context);

}  // namespace ferry::passes
