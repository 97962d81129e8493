#pragma once

#include <string>
#include <vector>

#include "compiler/passes/context.h"

namespace ferry::passes {

// Marks the declaration of a variable that the first part defines.
inline constexpr llvm::StringLiteral kDefinedInFirstPart = "ferry-defined-in-first-part";

struct GpuPart {
  std::string bitcode;
  // As the part knows them: with no place, and under names that do not change with their lines.
  // Such a name is as long as the kernel's symbol, so that finished code can be renamed in place.
  std::vector<abi::KernelInfo> kernels;
  std::vector<abi::KernelInfo> originals;
};

// Returns none, and changes nothing, if the program is better left whole. Else it uses the module
// up.
std::vector<GpuPart> splitKernels(llvm::Module& module, Context& context);

// For a part that has been through its passes, before it is joined to the others.
void shareRuntimeVariables(llvm::Module& part);

// What the code generator calls a kernel.
std::string symbolOf(const abi::KernelInfo& kernel, const abi::Arch& arch);

}  // namespace ferry::passes
