#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Adds the definitions that the module needs from a bitcode library, with internal linkage.
void linkBitcode(llvm::Module& module, const std::filesystem::path& library);

// For a library that is built for the oldest processor, and is to inline into code for any.
void linkPortableBitcode(llvm::Module& module, const std::filesystem::path& library);

}  // namespace ferry::passes
