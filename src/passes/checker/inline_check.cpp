#include "passes/checker/inline_check.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes::checker {
namespace {

using namespace abi::check;

llvm::Constant* stateVariable(llvm::Function& function) {
  auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(function.getContext()), sizeof(State));
  return function.getParent()->getOrInsertGlobal("__ferry_check_state", type);
}

}  // namespace

void InlineCheck::loadState() {
  BuilderAt builder(startOf(function_));
  llvm::Constant* state = stateVariable(function_);
  auto field = [&](size_t offset, llvm::Type* type) {
    llvm::LoadInst* load =
        builder.CreateLoad(type, builder.CreateConstGEP1_64(builder.getInt8Ty(), state, offset));
    load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                      llvm::MDNode::get(builder.getContext(), {}));
    return load;
  };
  table_ = field(offsetof(State, table), builder.getPtrTy());
  chunks_ = field(offsetof(State, chunks), builder.getPtrTy());
  device_always_calls_ = field(offsetof(State, device_always_calls), builder.getInt32Ty());
}

llvm::Instruction* InlineCheck::guard(const Access& access) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access.bytes);
  uint64_t bytes = size ? size->getZExtValue() : 0;
  if (!access.aligned || bytes > 8 || !llvm::isPowerOf2_64(bytes)) return access.instruction;
  if (!table_) loadState();

  BuilderAt builder(access.instruction);
  llvm::Value* address = builder.CreatePtrToInt(access.pointer, builder.getInt64Ty());
  llvm::Value* index = builder.CreateAnd(builder.CreateLShr(address, kChunkShift), kChunkCount - 1);
  llvm::Value* chunk = builder.CreateLoad(builder.getInt32Ty(),
                                          builder.CreateGEP(builder.getInt32Ty(), table_, index));
  llvm::Value* offset = builder.CreateOr(
      builder.CreateShl(builder.CreateZExt(chunk, builder.getInt64Ty()), kChunkShift),
      builder.CreateAnd(address, kChunkBytes - 1));
  llvm::Value* states =
      builder.CreateLoad(builder.getIntNTy(bytes * 8), builder.CreatePtrAdd(chunks_, offset));

  bool writes = access.flags & Site::kWrites;
  uint8_t bit = on_device_ ? (writes ? kDeviceMayWrite : kDeviceMayRead)
                           : (writes ? kHostWriteCalls : kHostReadCalls);
  llvm::Value* wrong = builder.CreateAnd(on_device_ ? builder.CreateNot(states) : states,
                                         llvm::APInt::getSplat(bytes * 8, llvm::APInt(8, bit)));
  llvm::Value* always = device_always_calls_;
  if (!on_device_)
    always =
        builder.CreateLoad(builder.getInt32Ty(),
                           builder.CreateConstGEP1_64(builder.getInt8Ty(), stateVariable(function_),
                                                      offsetof(State, host_always_calls)));
  llvm::Value* calls =
      builder.CreateIsNotNull(builder.CreateOr(builder.CreateZExt(wrong, builder.getInt64Ty()),
                                               builder.CreateZExt(always, builder.getInt64Ty())));
  return llvm::SplitBlockAndInsertIfThen(
      calls, access.instruction->getIterator(), false,
      llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
}

}  // namespace ferry::passes::checker
