#pragma once

#include <map>

#include "compiler/passes/context.h"

namespace ferry::passes {

// What stands for the address of the function that `key` names, in every image that has it.
uint64_t functionNumber(llvm::StringRef key);

// Keeps these functions in the module, and has numberFunctions give them these numbers.
void listNumberedFunctions(llvm::Module& module, const std::map<uint64_t, llvm::Function*>& listed);

void numberFunctions(llvm::Module& module, Context& context);

}  // namespace ferry::passes
