#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Marks a variable that only the host defines, and that the host has a pointer for: see below.
inline constexpr llvm::StringLiteral kOnHostSuffix = ".on_host";

// A `link` variable X, and under unified shared memory any declare-target variable, is where the
// runtime points X_decl_tgt_ref_ptr. Flang's procedures use a device copy of X instead, which
// nothing ever fills. This sends them, and the users of a variable on the host, through the
// pointer.
void useIndirectVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
