#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Makes use of the independence of iterations in each vector variant: tells LLVM's vectoriser of
// it, and itself widens the loops that LLVM would not, or would not stream.
void useLanes(llvm::Module& module, Context& context);

// Once LLVM's vectoriser has run: the remarks on the loops that were left to it.
void reportLanes(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
