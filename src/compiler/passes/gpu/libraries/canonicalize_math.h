#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

void canonicalizeMath(llvm::Module& module, Context& context);

}  // namespace ferry::passes
