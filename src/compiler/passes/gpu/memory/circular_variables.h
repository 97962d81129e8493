#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

// Returns a function that stores the addresses which this took out; null if it took none.
llvm::Function* breakCircularInitializers(llvm::Module& module);

}  // namespace ferry::passes
