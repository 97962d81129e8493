// A function's stack variables.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace ferry::passes {

// The variable's size, as 64 bits.
inline llvm::Value* emitBytes(llvm::IRBuilder<>& builder, llvm::AllocaInst& local) {
  uint64_t each = local.getDataLayout().getTypeAllocSize(local.getAllocatedType());
  return builder.CreateMul(builder.CreateZExtOrTrunc(local.getArraySize(), builder.getInt64Ty()),
                           builder.getInt64(each));
}

// Moves the variables of a constant size among these instructions to the top of their function.
// Only in the entry block are they fixed in the frame, and seen by LLVM's passes.
void hoistLocals(auto&& instructions) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(instructions)) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    llvm::Instruction& top = instruction.getFunction()->front().front();
    if (local && local != &top && llvm::isa<llvm::Constant>(local->getArraySize()))
      local->moveBefore(top.getIterator());
  }
}

}  // namespace ferry::passes
