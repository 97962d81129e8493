#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

void preemptLoops(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
