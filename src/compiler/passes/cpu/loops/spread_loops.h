#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Marks a function whose second parameter is an abi::CpuPiece.
inline constexpr llvm::StringLiteral kPieceAttribute = "ferry-piece";
// Marks a piece whose iterations are teams with parallel loops of their own.
inline constexpr llvm::StringLiteral kNestedPieceAttribute = "ferry-nested-piece";

void spreadLoops(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
