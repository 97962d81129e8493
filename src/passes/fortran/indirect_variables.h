#pragma once

#include "passes/context.h"

namespace ferry::passes {

// A `link` variable X, and under unified shared memory any declare-target variable, is where the
// runtime points X_decl_tgt_ref_ptr. Flang's procedures use a device copy of X instead, which
// nothing ever fills. This sends them through the pointer.
void useIndirectVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
