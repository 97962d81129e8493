// For the code that the vectorisers have left as it was.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// A short loop, such as a histogram's, spends much of its time on counting. Asks LLVM to unroll and
// align it. Any Fortran loop is left with one counter, and with no lower bounds to subtract.
void markShortLoops(llvm::Module& module, Context& context);

// Such a loop has too few loads in flight to keep memory busy. Once it is unrolled, one prefetch
// serves all the copies.
void prefetchInputs(llvm::Module& module, Context& context);
void prefetchAhead(llvm::IRBuilder<>& builder, llvm::Value* address);

// Flang's conversions from real to integer saturate, as Arm does and x86 does not. The plain
// instruction gives the same result whenever it does not give the most negative integer. Vectors,
// which LLVM would take apart, are clamped instead.
void shortenConversions(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
