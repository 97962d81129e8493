#include "passes/checker/inline_check.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes::checker {
namespace {

using namespace abi::check;

llvm::Instruction* rarely(llvm::Value* condition, llvm::Instruction* before) {
  return llvm::SplitBlockAndInsertIfThen(
      condition, before->getIterator(), false,
      llvm::MDBuilder(before->getContext()).createUnlikelyBranchWeights());
}

}  // namespace

llvm::Value* InlineCheck::stateField(llvm::IRBuilder<>& builder, size_t offset,
                                     llvm::Type* type) const {
  llvm::Constant* state = function_.getParent()->getOrInsertGlobal(
      "__ferry_check_state", llvm::ArrayType::get(builder.getInt8Ty(), sizeof(State)));
  return builder.CreateLoad(type, builder.CreateConstGEP1_64(builder.getInt8Ty(), state, offset));
}

void InlineCheck::loadState() {
  if (table_) return;
  BuilderAt builder(startOf(function_));
  table_ = stateField(builder, on_device_ ? offsetof(State, device_table) : offsetof(State, table),
                      builder.getPtrTy());
  chunks_ = stateField(builder, offsetof(State, chunks), builder.getPtrTy());
  checks_races_ = stateField(builder, offsetof(State, checks_races), builder.getInt32Ty());
}

void InlineCheck::onlyForRaces(llvm::Instruction& call) {
  loadState();
  call.moveBefore(rarely(BuilderAt(&call).CreateIsNotNull(checks_races_), &call)->getIterator());
}

llvm::Instruction* InlineCheck::guard(const Access& access) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access.bytes);
  uint64_t bytes = size ? size->getZExtValue() : 0;
  if (!access.aligned || bytes > 8 || !llvm::isPowerOf2_64(bytes)) return access.instruction;
  loadState();
  bool writes = access.flags & Site::kWrites;
  uint8_t bit = on_device_ ? (writes ? kDeviceMayWrite : kDeviceMayRead)
                           : (writes ? kHostWriteCalls : kHostReadCalls);

  llvm::Instruction* next = access.instruction;
  BuilderAt builder(next);
  llvm::Type *word = builder.getInt64Ty(), *entry_type = builder.getInt32Ty();
  llvm::Value* address = builder.CreatePtrToInt(access.pointer, word);
  llvm::Value* index = builder.CreateAnd(builder.CreateLShr(address, kChunkShift), kChunkCount - 1);
  llvm::Value* entry = builder.CreateLoad(entry_type, builder.CreateGEP(entry_type, table_, index));
  // Most of a large array is in uniform chunks, whose entries say enough.
  if (on_device_) {
    next = rarely(builder.CreateIsNull(builder.CreateAnd(entry, bit)), next);
    builder.SetInsertPoint(next);
  }
  llvm::Value* limit = builder.getInt32(kUniformEntries);
  llvm::Value* chunk = builder.CreateSelect(builder.CreateICmpULT(entry, limit), entry,
                                            builder.CreateUDiv(entry, limit));
  llvm::Value* offset =
      builder.CreateOr(builder.CreateShl(builder.CreateZExt(chunk, word), kChunkShift),
                       builder.CreateAnd(address, kChunkBytes - 1));
  llvm::Value* states =
      builder.CreateLoad(builder.getIntNTy(bytes * 8), builder.CreatePtrAdd(chunks_, offset));
  llvm::Value* wrong = builder.CreateAnd(on_device_ ? builder.CreateNot(states) : states,
                                         llvm::APInt::getSplat(bytes * 8, llvm::APInt(8, bit)));
  if (!on_device_)
    wrong = builder.CreateOr(
        builder.CreateZExt(wrong, word),
        builder.CreateZExt(stateField(builder, offsetof(State, host_always_calls), entry_type),
                           word));
  return rarely(builder.CreateIsNotNull(wrong), next);
}

}  // namespace ferry::passes::checker
