#pragma once

#include <llvm/IR/Function.h>

namespace ferry::passes {

// Lets every thread of a flattened kernel run the team's sequential code: the first thread alone
// has its effects, and barriers keep the threads' views of memory the same.
void guardSequentialCode(llvm::Function& kernel);

}  // namespace ferry::passes
