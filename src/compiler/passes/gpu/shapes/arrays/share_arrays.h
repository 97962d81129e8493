#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Takes the arrays that a flattened kernel only updates out of its reductions, and gives them a
// cheaper home than copies on every stack. A reduction goes if it is left with no items.
// `has_sequential_code` says that the kernel's threads all stand for one outside parallel regions.
void shareArrays(llvm::Function& kernel, bool has_sequential_code, abi::KernelInfo& info,
                 Context& context);

}  // namespace ferry::passes
