#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// On a GPU whose lanes run in lock-step, makes those of a wavefront go one at a time through each
// stretch of code that holds a lock.
void serializeLocks(llvm::Module& module, Context& context);

}  // namespace ferry::passes
