#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Writes the start and end of each kernel for its mode, and turns the front ends' parallel regions
// into calls of device/openmp/kernel.cpp. No region is called through a pointer.
void startKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
