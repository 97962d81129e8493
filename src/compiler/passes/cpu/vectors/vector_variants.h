#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

inline bool isForArm(const llvm::Module& module) { return module.getTargetTriple().isAArch64(); }

void addVectorVariants(llvm::Module& module, Context& context);

// The width of a variant's vector registers. It is 0 for any other function, and those must keep
// the order of iterations: they are what runs when a program asks for a single thread.
unsigned vectorBytes(const llvm::Function& function);

// The variants all fare alike, so one of them makes the remarks.
bool speaksForVariants(const llvm::Function& function);

// Whether it is a variant for machines that have NEON, or at least AVX2 and FMA.
bool canRunVectorMath(const llvm::Function& function);

}  // namespace ferry::passes::cpu
