// Each side has its own description of a derived type. These two say which are the same, for
// passes/fortran/type_descriptions.cpp.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::flang {

// Lists those that the host's code can give to a value.
void registerTypeDescriptions(llvm::Module& host);
void exportTypeDescriptions(llvm::Module& device);

}  // namespace ferry::flang
