#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Works out the `long double` arithmetic that depends on constants alone.
void foldWideReals(llvm::Module& module, Context& context);

// Whether it computes with, or only copies, a number wider than a double.
bool usesWideReal(const llvm::Instruction& instruction);

}  // namespace ferry::passes
