#include "compiler/flang/llvm/large_blocks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/common/control_flow.h"
#include "compiler/passes/common/locals.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::flang {
namespace {

constexpr uint64_t kCpuStackBytes = 256 << 10;  // for each array
// For all those of a procedure, out of the 8 KiB that a GPU's thread gets by default.
constexpr uint64_t kGpuStackBytes = 4 << 10;
// The device link moves a block of a constant size up to this to the stack.
constexpr uint64_t kMostUncheckedBytes = 1 << 10;

using passes::rarelyIf;

void release(llvm::AllocaInst* slot, llvm::Instruction* before) {
  llvm::IRBuilder<> builder(before);
  llvm::Value* block = builder.CreateLoad(builder.getPtrTy(), slot);
  builder.SetInsertPoint(rarelyIf(builder.CreateIsNotNull(block), before));
  builder.CreateFree(block);
  builder.CreateStore(llvm::Constant::getNullValue(builder.getPtrTy()), slot);
}

// The block lives until the function returns, or declares the array again.
void moveToHeapIfLarge(llvm::AllocaInst* array, uint64_t most_bytes) {
  llvm::IRBuilder<> builder(&array->getFunction()->getEntryBlock().front());
  llvm::Constant* null = llvm::Constant::getNullValue(builder.getPtrTy());
  llvm::AllocaInst* slot = builder.CreateAlloca(builder.getPtrTy());
  builder.CreateStore(null, slot);

  builder.SetInsertPoint(array);
  uint64_t element = array->getDataLayout().getTypeAllocSize(array->getAllocatedType());
  llvm::Value* count = builder.CreateSExtOrTrunc(array->getArraySize(), builder.getInt64Ty());
  llvm::Value* bytes = builder.CreateMul(count, builder.getInt64(element));
  llvm::Value* is_large = builder.CreateICmpSGT(bytes, builder.getInt64(most_bytes));
  array->setOperand(0, builder.CreateSelect(is_large, builder.getInt64(0), count));

  llvm::Instruction* large = rarelyIf(is_large, array);
  release(slot, large);
  builder.SetInsertPoint(large);
  builder.CreateStore(builder.CreateMalloc(builder.getInt64Ty(), nullptr, bytes, nullptr), slot);

  builder.SetInsertPoint(array->getNextNode());
  auto* chosen = llvm::SelectInst::Create(is_large, builder.CreateLoad(builder.getPtrTy(), slot),
                                          null, "", builder.GetInsertPoint());
  array->replaceAllUsesWith(chosen);
  chosen->setFalseValue(array);
  for (llvm::Instruction* exit : passes::exitsOf(*array->getFunction())) release(slot, exit);
}

void stopIfNull(llvm::CallInst* allocation) {
  llvm::Instruction* next = allocation->getNextNode();
  llvm::IRBuilder<> builder(next);
  builder.SetInsertPoint(rarelyIf(builder.CreateIsNull(allocation), next, /*goes_on=*/false));
  const llvm::DILocation* where = allocation->getDebugLoc();
  builder.SetCurrentDebugLocation(where);
  llvm::FunctionCallee stop = allocation->getModule()->getOrInsertFunction(
      "_FortranAReportFatalUserError", builder.getVoidTy(), builder.getPtrTy(), builder.getPtrTy(),
      builder.getInt32Ty());
  builder.CreateCall(
      stop, {builder.CreateGlobalString("the device's heap has no room for this array; make it "
                                        "smaller, or raise LIBOMPTARGET_HEAP_SIZE"),
             builder.CreateGlobalString(where ? where->getFilename() : ""),
             builder.getInt32(where ? where->getLine() : 0)});
}

}  // namespace

void guardLargeBlocks(llvm::Module& device, bool is_gpu) {
  for (llvm::Function& function : device) {
    std::vector<llvm::AllocaInst*> arrays = passes::instructionsIn<llvm::AllocaInst>(function);
    std::erase_if(arrays,
                  [](auto* local) { return llvm::isa<llvm::Constant>(local->getArraySize()); });
    // Splitting the first block must not take the variables of a fixed size out of it.
    if (!arrays.empty()) passes::hoistLocals(function.getEntryBlock());
    for (llvm::AllocaInst* array : arrays)
      moveToHeapIfLarge(array, is_gpu ? kGpuStackBytes / arrays.size() : kCpuStackBytes);
  }
  for (llvm::CallInst* allocation : passes::runtimeCalls(device, "malloc"))
    if (auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(allocation->getArgOperand(0));
        !bytes || bytes->getZExtValue() > kMostUncheckedBytes)
      stopIfNull(allocation);
}

}  // namespace ferry::flang
