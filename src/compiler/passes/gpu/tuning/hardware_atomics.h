#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Gives each atomic update the hardware's own instruction where that is safe, and takes it away
// where it is not. Returns whether it replaced a compare-and-swap loop.
bool useHardwareAtomics(llvm::Function& function, Context& context);

}  // namespace ferry::passes
