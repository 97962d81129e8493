#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Turns a collapsed loop back into rows, with the divisions done once a row.
void uncollapseLoops(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
