#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

void layOutShared(llvm::Module& module, Context& context);

// How far into shared memory that pass put a kernel's variables.
uint64_t sharedExtent(const llvm::Function& kernel);

}  // namespace ferry::passes::sim
