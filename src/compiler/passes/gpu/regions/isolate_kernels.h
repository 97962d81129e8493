#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Gives each kernel its own copy of every function that it calls directly, so that passes can
// specialise them for it, and no kernel's code depends on another's. A function whose address is
// taken keeps one common copy for the calls through pointers.
void isolateKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
