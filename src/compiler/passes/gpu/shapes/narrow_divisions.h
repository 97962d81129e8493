#pragma once

#include <llvm/IR/Instructions.h>

namespace ferry::passes {

// `collapse` recovers its loops' indices by dividing a 64-bit one. Makes those divisions 32-bit
// ones whenever the values allow it.
void narrowDivisions(llvm::Value& index);

}  // namespace ferry::passes
