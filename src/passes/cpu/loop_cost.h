#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>

namespace ferry::passes::cpu {

// For abi::CpuLoop.
struct IterationCost {
  uint32_t instructions = 0;  // 0 when there is no telling
  uint32_t written_bytes = 0;
};

// Of the outermost loop that is tagged as iterations.
IterationCost iterationCost(llvm::Function& function);

}  // namespace ferry::passes::cpu
