#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

// Does what the vendor's code generator would do first.
void prepare(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
