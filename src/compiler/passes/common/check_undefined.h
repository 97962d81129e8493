#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Reports each symbol that device code uses and nothing defines, at a line that uses it.
// `supplied` says which ones the loader will find.
void checkUndefined(llvm::Module& module, Context& context,
                    llvm::function_ref<bool(const llvm::GlobalValue&)> supplied);

}  // namespace ferry::passes
