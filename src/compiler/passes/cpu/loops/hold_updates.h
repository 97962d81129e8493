#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// A relaxed atomic addition or subtraction whose result is not used.
bool canBeHeld(const llvm::Instruction& instruction);

// Before loops are put on lanes: gives those that qualify a table, and marks their updates.
void planHeldUpdates(llvm::Module& module, Context& context);
// After that: sends each marked update through the table.
void holdUpdates(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
