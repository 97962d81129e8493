#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::checker {

void instrumentDevice(llvm::Module& module, Context& context);

}  // namespace ferry::passes::checker
