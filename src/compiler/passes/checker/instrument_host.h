#pragma once

namespace llvm {
class Module;
}

namespace ferry::passes::checker {

// For -fsanitize=offload, on one file's unoptimised host code: checks its accesses, and reports its
// objects, its tasks and its calls into other code.
void instrumentHost(llvm::Module& module);

}  // namespace ferry::passes::checker
