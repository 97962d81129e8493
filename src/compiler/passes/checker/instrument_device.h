#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::checker {

// For -fsanitize=offload on cpu and sim, before any OpenMP construct is lowered: checks the
// kernels' accesses, and reports each thread's way through the constructs.
void instrumentDevice(llvm::Module& module, Context& context);

}  // namespace ferry::passes::checker
