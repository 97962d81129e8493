#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Marks a variable that only the host defines, and that the host has a pointer for: see below.
inline constexpr llvm::StringLiteral kOnHostSuffix = ".on_host";

void useIndirectVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
