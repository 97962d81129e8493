#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::checker {

void splitByRaces(llvm::Module& module, Context& context);

}  // namespace ferry::passes::checker
