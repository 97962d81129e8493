#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

void fitStacks(llvm::Module& module, Context& context);

}  // namespace ferry::passes
