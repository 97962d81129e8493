// A loop that moves only a few bytes in each iteration cannot keep the memory busy with one
// iteration for each thread. Its wide form runs several side by side, a team's width apart.
#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

struct WideVariant {
  llvm::Function* code = nullptr;  // null if the loop is not of that kind
  uint32_t iterations = 1;         // for each thread
};

// For a kernel with one strided loop, and teams of just `threads` threads.
WideVariant makeWideVariant(llvm::Function& kernel, uint32_t threads, Context& context);

}  // namespace ferry::passes
