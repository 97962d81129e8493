#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

void useLanes(llvm::Module& module, Context& context);

// Once LLVM's vectoriser has run: the remarks on the loops that were left to it.
void reportLanes(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
