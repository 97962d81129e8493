#pragma once

#include <string>
#include <vector>

#include "compiler/passes/context.h"

namespace ferry::codegen {

// Runs the context's code generator, which uses the module up.
std::string compileToObject(llvm::Module& module, passes::Context& context);
std::string compileToAssembly(llvm::Module& module, passes::Context& context);

// Links one object with LLD. `arguments` follow it on the command line.
std::string linkSharedObject(std::string_view object, const passes::Context& context,
                             const std::vector<std::string>& arguments = {});

}  // namespace ferry::codegen
