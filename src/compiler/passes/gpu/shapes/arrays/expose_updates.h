#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Brings the other ways to write an update of a reduction's array into the form of update.h: a call
// of a short function such as std::max or operator+=, and `if (x > a[k]) a[k] = x`.
void exposeUpdates(llvm::Function& kernel, Context& context);

}  // namespace ferry::passes
