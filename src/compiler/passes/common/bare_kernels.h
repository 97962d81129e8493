#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// On a kernel that has to be launched with exactly the shape that it asks for.
inline constexpr llvm::StringLiteral kBareAttribute = "ferry-bare";

void expandBareKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
