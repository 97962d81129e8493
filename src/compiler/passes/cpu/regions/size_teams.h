#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Marks a parallel region whose result depends on how many threads run it, though it would pass for
// a plain loop once it is optimised.
inline constexpr llvm::StringLiteral kCountsThreadsAttribute = "ferry-counts-threads";

// Sets that attribute. It needs the code as the front ends wrote it.
void markThreadCounters(llvm::Module& module, Context& context);

// Gives each kernel that can tell the size of its teams the size that it has on a GPU.
void sizeTeams(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
