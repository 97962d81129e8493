// Turns the calls that name a variable for the checker into values with that name: see
// abi/variable_names.h.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::flang {

void nameAddresses(llvm::Module& device);

}  // namespace ferry::flang
