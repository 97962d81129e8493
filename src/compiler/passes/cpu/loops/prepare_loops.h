#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Inlines and tidies until each region shows its loops whole, tags those, and frees the order of
// the floating-point operations that a reduction clause covers, and of no others.
void prepareLoops(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
