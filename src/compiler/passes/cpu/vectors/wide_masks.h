#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Must come after the last instcombine, which would undo it.
void widenMasks(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
