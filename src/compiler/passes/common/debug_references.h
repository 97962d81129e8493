#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// For a GPU, Clang's debug information calls each mapped variable a pointer, so a debugger shows
// an address for `sum` and the wrong memory for `v[3]`. This describes them as references.
void describeMappedAsReferences(llvm::Module& module, Context& context);

}  // namespace ferry::passes
