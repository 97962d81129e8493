#pragma once

#include "abi/arch.h"

namespace llvm {
class Module;
}

namespace ferry::flang {

// Answers the questions of context selectors, such as whether this is a GPU, and drops the code
// that is not chosen, which may call what exists only elsewhere. `device` is null for the host.
void resolveTraits(llvm::Module& module, const abi::Arch* device);

}  // namespace ferry::flang
