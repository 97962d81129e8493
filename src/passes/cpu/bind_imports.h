#pragma once

#include "passes/context.h"

namespace ferry::passes::cpu {

// The abi::VectorLevel of the running machine.
inline constexpr llvm::StringLiteral kVectorLevelVariable = "ferry.vector_level";

// Writes the image's abi::CpuLinkage, sends runtime calls through its imports, and reports
// whatever else is used and defined nowhere.
void bindImports(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
