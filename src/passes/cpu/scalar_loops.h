// For the code that the vectorisers have left as it was.
#pragma once

#include "passes/context.h"

namespace ferry::passes::cpu {

// A short loop, such as a histogram's, spends much of its time on counting. Asks LLVM to unroll it,
// and fetches its input ahead. Any Fortran loop is left with one counter.
void markShortLoops(llvm::Module& module, Context& context);

// Flang's conversions from real to integer saturate, which x86 does not. The plain instruction
// gives the same result whenever it does not give the most negative integer.
void shortenConversions(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
