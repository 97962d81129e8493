#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Promotes locals to registers and tidies up, so that a pass can read the structure of the code.
void simplify(llvm::Module& module, Context& context);

// Notes on each function what it may write, keep or free of its arguments.
void inferAttributes(llvm::Module& module, Context& context);

// Puts arithmetic into its usual form, in which the ranges of values show.
void combineInstructions(llvm::Function& function, Context& context);

// LLVM's own pipeline at the link's optimisation level, without its OpenMP pass.
void optimize(llvm::Module& module, Context& context);

// Runs passes that are named as `opt -passes=` names them.
void runLlvmPasses(llvm::Module& module, Context& context, std::string_view names);
void runLlvmPasses(llvm::Function& function, Context& context, std::string_view names);
// The same for a function that needs them, even if it is not to be optimised.
void runRequiredPasses(llvm::Function& function, Context& context, std::string_view names);

}  // namespace ferry::passes
