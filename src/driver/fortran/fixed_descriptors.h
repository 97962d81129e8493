// A region that only reads an array's descriptor can take it as kernel arguments: see
// passes/fortran/descriptor_arguments.h. Only FIR can tell which parameters those are.
#pragma once

#include <llvm/IR/Module.h>

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Adds a call for each such descriptor.
void markFixedDescriptors(const fir::Module& gpu);
// Turns those calls into attributes of the kernels' parameters.
void labelFixedDescriptors(llvm::Module& module);

}  // namespace ferry::driver
