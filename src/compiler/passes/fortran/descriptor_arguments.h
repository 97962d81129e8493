#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// The attribute of a kernel's parameter that points to a descriptor which the region only reads.
inline constexpr llvm::StringLiteral kFixedDescriptorRank = "ferry-fixed-descriptor-rank";

void passDescriptorsAsArguments(llvm::Module& module, Context& context);

}  // namespace ferry::passes
