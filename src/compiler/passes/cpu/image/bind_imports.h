#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// The abi::VectorLevel of the running machine.
inline constexpr llvm::StringLiteral kVectorLevelVariable = "ferry.vector_level";

void bindImports(llvm::Module& module, Context& context);

// That variable. Each part of a split program may define it, and the linker keeps one.
llvm::GlobalVariable& vectorLevelVariable(llvm::Module& module);

// For a program that is split (see split_program.h): has bindImports define the runtime's entry
// points for the parts to call, and accept a declaration that a part defines.
void shareRuntimeWithParts(llvm::Module& module);
void markDefinedInPart(llvm::Function& declaration);

}  // namespace ferry::passes::cpu
