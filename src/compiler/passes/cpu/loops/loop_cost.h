#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Function.h>

#include <cstdint>

namespace ferry::passes::cpu {

// For abi::CpuLoop.
struct IterationCost {
  uint32_t instructions = 0;  // 0 when there is no telling
  uint32_t written_bytes = 0;
};

// Of the dearest loop that is tagged as iterations.
IterationCost iterationCost(llvm::Function& function);

// In instructions, each counted once.
size_t lengthOf(const llvm::Loop& loop);

// Of its value, or of what it stores.
unsigned bytesOf(const llvm::Instruction& instruction);

// Whether it ends as a call to the mathematical library, even in vector form.
bool isMathCall(const llvm::Instruction& instruction);

}  // namespace ferry::passes::cpu
