#pragma once

#include <llvm/IR/Function.h>

namespace ferry::passes {

// Must come after the last of LLVM's passes that merge equal instructions.
void keepIndicesNarrowAcrossLoops(llvm::Function& kernel);

}  // namespace ferry::passes
