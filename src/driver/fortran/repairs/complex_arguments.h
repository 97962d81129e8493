#pragma once

namespace llvm {
class Module;
}

namespace ferry::driver {

// Flang has no calling convention for complex values on NVIDIA GPUs, and aborts on any call that
// passes one. So that step of its pipeline is turned off, which leaves each a pair of numbers. This
// passes the pairs by address, as C does, so that the math library and C functions understand them.
void repairComplexArguments(llvm::Module& nvptx);

}  // namespace ferry::driver
