#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Whether it calls a mathematical function that has a vector form on machines with AVX2.
bool hasVectorMath(const llvm::Instruction& instruction);

// Before the vectorisers: tells them of those forms, in the functions that can use them.
void offerVectorMath(llvm::Module& module, Context& context);

// For a call that has had that offer, a function that takes vectors of so many lanes; else null.
llvm::Function* offeredVectorMath(const llvm::Instruction& instruction, unsigned lanes = 4);

// After the vectorisers: replaces those functions with real code.
void expandVectorMath(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
