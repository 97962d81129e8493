#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// For real GPUs, turns canonical math into calls of NVIDIA's libdevice or AMD's ocml, and links
// that library if any is needed. The simulator uses the host's libm, and needs neither.
void linkMath(llvm::Module& module, Context& context);

}  // namespace ferry::passes
