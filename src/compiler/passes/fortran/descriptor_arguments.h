#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// The attribute of a kernel's parameter that points to a descriptor which the region only reads.
inline constexpr llvm::StringLiteral kFixedDescriptorRank = "ferry-fixed-descriptor-rank";

// Gives a GPU kernel the words of such descriptors as further parameters. A launch then copies no
// descriptor, a thread loads none, and loop bounds that come from one are known to the host.
void passDescriptorsAsArguments(llvm::Module& module, Context& context);

}  // namespace ferry::passes
