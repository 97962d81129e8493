#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

// Makes each loop that may wait for another thread give way to it from time to time.
void preemptLoops(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
