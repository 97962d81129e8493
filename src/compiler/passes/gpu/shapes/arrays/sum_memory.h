// Room for the totals of device/openmp/arrays/real_array.h, before a kernel's scratch memory.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "abi/image.h"

namespace ferry::passes {

// Each returns the address of the totals, computed at the builder's place in the kernel.
llvm::Value* reserveSums(llvm::IRBuilder<>& builder, abi::KernelInfo& info, uint64_t count);
llvm::Value* reserveSums(llvm::IRBuilder<>& builder, abi::KernelInfo& info, llvm::Argument& count);

}  // namespace ferry::passes
