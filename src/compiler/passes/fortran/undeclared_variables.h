#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Attributes of a global variable.
inline constexpr char kCommonBlock[] = "ferry-common-block", kUndeclared[] = "ferry-undeclared";

void refuseUndeclaredVariables(llvm::Module& module, Context& context);
// Gives kUndeclared to each variable that it would refuse, so that a library does not share it.
void markUndeclaredVariables(llvm::Module& module);

}  // namespace ferry::passes
