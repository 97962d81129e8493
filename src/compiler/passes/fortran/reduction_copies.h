#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/passes/context.h"

namespace ferry::passes {

void moveReductionCopiesToStack(llvm::Module& module, Context& context);

// Whether this is such a copy whose size was not constant. A function has one of each at a time.
bool isVariableReductionCopy(const llvm::AllocaInst& local);

}  // namespace ferry::passes
