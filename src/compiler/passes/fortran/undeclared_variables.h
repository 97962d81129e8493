#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// An attribute of a global variable.
inline constexpr char kCommonBlock[] = "ferry-common-block";

// A device procedure may use a module variable only if that is `declare target`. Flang says nothing
// when it is not, and gives the device a copy that never hears of the host's values.
void refuseUndeclaredVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
