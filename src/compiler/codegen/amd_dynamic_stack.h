#pragma once

#include <llvm/IR/Module.h>

namespace ferry::codegen {

// Puts the variables of run-time size on a stack that each lane manages for itself.
void giveLanesDynamicStacks(llvm::Module& module);

}  // namespace ferry::codegen
