// From a finished module to the payloads of an image, one function an architecture. Each also
// records its kernels' resources in the context.
#pragma once

#include <string>
#include <vector>

#include "compiler/passes/context.h"

namespace ferry::codegen {

struct Code {
  abi::PayloadKind kind;
  std::string bytes;
};

std::vector<Code> emitCpu(llvm::Module& module, passes::Context& context);
std::vector<Code> emitSim(llvm::Module& module, passes::Context& context);
std::vector<Code> emitNvidia(llvm::Module& module, passes::Context& context);
std::vector<Code> emitAmd(llvm::Module& module, passes::Context& context);

// The same in two steps, for gpu_parts.h.
std::vector<Code> emitNvidiaPart(llvm::Module& module, passes::Context& context);
std::vector<Code> emitAmdPart(llvm::Module& module, passes::Context& context);
std::vector<Code> joinNvidiaParts(const std::vector<std::vector<Code>>& parts,
                                  passes::Context& context);
std::vector<Code> joinAmdParts(const std::vector<std::vector<Code>>& parts,
                               passes::Context& context);

}  // namespace ferry::codegen
