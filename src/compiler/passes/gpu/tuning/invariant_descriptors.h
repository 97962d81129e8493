#pragma once

#include "compiler/passes/common/call_graph.h"

namespace ferry::passes {

// Lets LLVM read Fortran's descriptors once, before a loop, if none of the kernel's `functions` can
// write one. Also gives those reads the alignment that Flang leaves out. Returns whether there are
// any.
bool markDescriptorsInvariant(llvm::Function& kernel, const FunctionSet& functions);

}  // namespace ferry::passes
