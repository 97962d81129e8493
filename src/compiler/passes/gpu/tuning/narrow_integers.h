#pragma once

#include <llvm/IR/Function.h>

namespace ferry::passes {

// A GPU takes two instructions for 64 bits, and LLVM does not narrow Flang's loop counts, nor a
// conversion to a real. This does, where the values fit. Returns whether it changed anything.
bool narrowIntegers(llvm::Function& function);

}  // namespace ferry::passes
