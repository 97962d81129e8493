#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

void releaseTeamStatics(llvm::Module& module, Context& context);

}  // namespace ferry::passes
