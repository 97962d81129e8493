#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

// Guards each use of a pointer that the GPU might fault on.
void checkAccesses(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
