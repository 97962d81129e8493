#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Whether neither the finished module nor what comes after it defines the symbol.
bool isMissingOnGpu(const llvm::GlobalValue& symbol, const Context& context);

void checkGpuSupport(llvm::Module& module, Context& context);

}  // namespace ferry::passes
