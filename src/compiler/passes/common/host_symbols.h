#pragma once

#include <llvm/ADT/StringSet.h>

#include "compiler/passes/options.h"

namespace ferry::passes {

// What the host program's shared libraries define. Code that runs in its process can call these.
llvm::StringSet<> hostSymbols(const Options& options);

}  // namespace ferry::passes
