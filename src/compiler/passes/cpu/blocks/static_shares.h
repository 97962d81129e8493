// The iterations that a static schedule gives to one thread or team, computed in place. The rule is
// that of runtime/backends/cpu/openmp/loops.cpp.
#pragma once

#include "compiler/passes/openmp/loops.h"

namespace ferry::passes::cpu {

// Replaces the call.
void expandStaticShare(openmp::WorksharingLoop init, llvm::Value* member, llvm::Value* members);

}  // namespace ferry::passes::cpu
