#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// An attribute of a global variable.
inline constexpr char kCommonBlock[] = "ferry-common-block";

void refuseUndeclaredVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
