// Takes the whole program for cpu, once its constructs call the runtime, and moves its kernels out
// into parts. Each part is optimised and compiled by itself, so that all cores can share the work,
// and so that a link can reuse the parts that have not changed.
//
// A part has one function that others call, and copies of the small functions and the constants
// that this uses. The module keeps what must exist only once: variables, the functions whose
// addresses are taken, and a jump from each kernel's name to its part.
#pragma once

#include <string>
#include <vector>

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Stands for a kernel in its part, whose bitcode then does not depend on the kernel's line.
inline constexpr llvm::StringLiteral kKernelOfPart = "ferry.kernel";

struct Part {
  std::string bitcode;
  // The declaration that the module calls the part's kernel by; null for a part with no kernel.
  // Both are to get one name.
  llvm::Function* kernel;
};

// Returns none, and changes nothing that matters, if the program is better left whole.
std::vector<Part> splitProgram(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
