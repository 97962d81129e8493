#pragma once

#include <filesystem>

#include "compiler/passes/context.h"

namespace ferry::passes {

// Adds what the module needs from a bitcode library, fitted to the program's processor. Its
// functions are always inlined, unless they ask not to be.
void linkGpuLibrary(llvm::Module& module, Context& context, const std::filesystem::path& library);

void linkDeviceRuntime(llvm::Module& module, Context& context);

}  // namespace ferry::passes
