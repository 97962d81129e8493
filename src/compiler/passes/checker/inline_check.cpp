#include "compiler/passes/checker/inline_check.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes::checker {
namespace {

using namespace abi::check;

llvm::LoadInst* stateField(llvm::IRBuilder<>& builder, size_t offset, llvm::Type* type) {
  llvm::Constant* state = builder.GetInsertBlock()->getModule()->getOrInsertGlobal(
      "__ferry_check_state", llvm::ArrayType::get(builder.getInt8Ty(), sizeof(State)));
  return builder.CreateLoad(type, builder.CreateConstGEP1_64(builder.getInt8Ty(), state, offset));
}

bool hasInlineTest(const Access& access) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access.bytes);
  return access.aligned && size && size->getZExtValue() <= 8 && size->getValue().isPowerOf2();
}

}  // namespace

llvm::Value* loadChecksRaces(llvm::IRBuilder<>& builder) {
  llvm::LoadInst* load = stateField(builder, offsetof(State, checks_races), builder.getInt32Ty());
  load->setMetadata(kAsksForRaces, llvm::MDNode::get(builder.getContext(), {}));
  return load;
}

void InlineCheck::loadState() {
  if (table_) return;
  BuilderAt builder(gatherLocals(function_));
  table_ = stateField(builder, offsetof(State, table), builder.getPtrTy());
  chunks_ = stateField(builder, offsetof(State, chunks), builder.getPtrTy());
  checks_races_ = loadChecksRaces(builder);
}

llvm::Value* InlineCheck::ofThread(llvm::StringRef what, llvm::Value*& known) {
  if (known) return known;
  BuilderAt builder(gatherLocals(function_));
  llvm::CallInst* call = hooks_.call(builder, what, {}, builder.getPtrTy());
  // So that it leaves the loop when the body of one is inlined.
  call->getCalledFunction()->setDoesNotAccessMemory();
  call->getCalledFunction()->setWillReturn();
  call->getCalledFunction()->setSpeculatable();
  return known = call;
}

void InlineCheck::guardIteration(llvm::CallBase& step) {
  loadState();
  BuilderAt builder(llvm::SplitBlockAndInsertIfThen(BuilderAt(&step).CreateIsNotNull(checks_races_),
                                                    step.getIterator(), false));
  llvm::Value* done =
      hooks_.call(builder, "quick_step",
                  {ofThread("position", position_), step.getArgOperand(0), step.getArgOperand(1)},
                  builder.getInt1Ty());
  step.moveBefore(rarelyIf(builder.CreateNot(done), &*builder.GetInsertPoint())->getIterator());
}

// The race check sees every access, so it bypasses the test of the shadow.
llvm::Instruction* InlineCheck::guardWithRaces(const Access& access, llvm::Constant& site) {
  llvm::Instruction* next = access.instruction;
  // The library looks out for polling.
  if (!hasInlineTest(access) || (access.flags & Site::kAtomic)) return next;
  loadState();
  llvm::BasicBlock* before = next->getParent();
  llvm::BasicBlock* maps_only = llvm::SplitBlock(before, next);
  llvm::Instruction* call = guard(access);
  llvm::BasicBlock* races = call->getParent();
  if (llvm::cast<llvm::ConstantInt>(access.bytes)->uge(4) && !(access.flags & Site::kBulk)) {
    races = llvm::BasicBlock::Create(next->getContext(), "races", &function_, maps_only);
    BuilderAt builder(next);
    builder.SetInsertPoint(races);
    llvm::Value* done =
        hooks_.call(builder, "quick_access",
                    {ofThread("position", position_), ofThread("windows", windows_),
                     builder.CreatePtrToInt(access.pointer, builder.getInt64Ty()),
                     builder.CreateTrunc(access.bytes, builder.getInt32Ty()), Hooks::flagsOf(site)},
                    builder.getInt1Ty());
    builder.CreateCondBr(done, next->getParent(), call->getParent(),
                         llvm::MDBuilder(next->getContext()).createLikelyBranchWeights());
  }
  llvm::Instruction* jump = before->getTerminator();
  BuilderAt builder(jump);
  builder.CreateCondBr(builder.CreateIsNotNull(checks_races_), races, maps_only);
  jump->eraseFromParent();
  return call;
}

llvm::Instruction* InlineCheck::guard(const Access& access) {
  if (!hasInlineTest(access)) return access.instruction;
  uint64_t bytes = llvm::cast<llvm::ConstantInt>(access.bytes)->getZExtValue();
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
    next = rarelyIf(builder.CreateIsNull(builder.CreateAnd(entry, bit)), next);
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
  return rarelyIf(builder.CreateIsNotNull(wrong), next);
}

}  // namespace ferry::passes::checker
