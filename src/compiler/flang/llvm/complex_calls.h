#pragma once

#include "abi/arch.h"

namespace llvm {
class Module;
}

namespace ferry::flang {

// Flang has no calling convention for complex values on NVIDIA GPUs, where it aborts, and one that
// is not C's on AMD's. So that step of its pipeline is turned off, which leaves each value a pair
// of numbers. This passes the pairs as Clang does, for the math library and for C functions.
void repairComplexCalls(llvm::Module& gpu, abi::Isa isa);

}  // namespace ferry::flang
