#include "compiler/passes/gpu/shapes/arrays/sum_memory.h"

#include "abi/reduction.h"

namespace ferry::passes {

// The arrays go downwards from the scratch memory, each below a header of its own.
llvm::Value* reserveSums(llvm::IRBuilder<>& builder, abi::KernelInfo& info, uint64_t count) {
  llvm::Function& kernel = *builder.GetInsertBlock()->getParent();
  llvm::Value* below = builder.getInt64(info.sum_bytes + count * abi::kSumBytes);
  for (uint32_t parameter : info.sum_counts)
    below = builder.CreateAdd(
        below, builder.CreateMul(
                   builder.CreateBitOrPointerCast(kernel.getArg(parameter), builder.getInt64Ty()),
                   builder.getInt64(abi::kSumBytes)));
  info.sum_bytes += (count + 1) * abi::kSumBytes;
  llvm::Argument* scratch = kernel.getArg(0);
  scratch->removeAttr(llvm::Attribute::NoAlias);  // other teams write there
  // Never null, which the runtime would take to mean that there are no totals.
  scratch->addAttr(llvm::Attribute::NonNull);
  return builder.CreateInBoundsPtrAdd(scratch, builder.CreateNeg(below));
}

llvm::Value* reserveSums(llvm::IRBuilder<>& builder, abi::KernelInfo& info, llvm::Argument& count) {
  info.sum_counts.push_back(count.getArgNo());
  return reserveSums(builder, info, 0);
}

}  // namespace ferry::passes
