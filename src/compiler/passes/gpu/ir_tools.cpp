#include "compiler/passes/gpu/ir_tools.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes {
namespace {

constexpr llvm::StringLiteral kThreadInBlock = "__ferry_thread_in_block";

bool isPrivate(llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return llvm::all_of(objects, llvm::IsaPred<llvm::AllocaInst>);
}

llvm::ModRefInfo sharedAccessOfCall(llvm::CallBase& call) {
  if (auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call)) {
    llvm::Intrinsic::ID id = intrinsic->getIntrinsicID();
    if (intrinsic->isAssumeLikeIntrinsic() || id == llvm::Intrinsic::stacksave ||
        id == llvm::Intrinsic::stackrestore)
      return llvm::ModRefInfo::NoModRef;
  }
  llvm::MemoryEffects effects = call.getMemoryEffects();
  llvm::ModRefInfo access = effects.getWithoutLoc(llvm::IRMemLocation::ArgMem).getModRef();
  for (auto [index, argument] : llvm::enumerate(call.args())) {
    if (!argument->getType()->isPointerTy() || isPrivate(argument)) continue;
    access |= effects.getModRef(llvm::IRMemLocation::ArgMem) &
              (call.onlyReadsMemory(index) ? llvm::ModRefInfo::Ref : llvm::ModRefInfo::ModRef);
  }
  return access;
}

llvm::Value* readCoordinate(llvm::IRBuilder<>& builder, llvm::StringRef name) {
  llvm::CallInst* call = callRuntime(builder, name, builder.getInt32Ty());
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

}  // namespace

llvm::Constant* addShared(llvm::Module& module, llvm::Type* type, llvm::Align alignment,
                          const llvm::Twine& name) {
  auto* variable = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                            llvm::UndefValue::get(type), name, nullptr,
                                            llvm::GlobalValue::NotThreadLocal, kSharedAddressSpace);
  variable->setAlignment(alignment);
  return llvm::ConstantExpr::getAddrSpaceCast(variable,
                                              llvm::PointerType::get(module.getContext(), 0));
}

uint64_t sharedBytesOf(llvm::Function& function) {
  llvm::SmallPtrSet<llvm::GlobalVariable*, 8> variables;
  uint64_t bytes = 0;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::Value* operand : instruction.operand_values()) {
      auto* variable =
          llvm::dyn_cast<llvm::GlobalVariable>(operand->stripInBoundsConstantOffsets());
      if (variable && variable->getAddressSpace() == kSharedAddressSpace &&
          variables.insert(variable).second)
        bytes += function.getDataLayout().getTypeAllocSize(variable->getValueType());
    }
  }
  return bytes;
}

std::pair<llvm::Value*, int64_t> splitOffset(llvm::Value* pointer, const llvm::DataLayout& layout) {
  llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  llvm::Value* base = pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
  return {base, offset.getSExtValue()};
}

llvm::Value* onlyValueStored(llvm::Function& function, llvm::Value* object, int64_t offset) {
  auto place = splitOffset(object, function.getDataLayout());
  place.second += offset;
  llvm::Value* found = nullptr;
  for (llvm::StoreInst* store : instructionsIn<llvm::StoreInst>(function)) {
    if (splitOffset(store->getPointerOperand(), function.getDataLayout()) != place) continue;
    if (found) return nullptr;
    found = store->getValueOperand();
  }
  return found;
}

llvm::Value* objectOf(llvm::Value* pointer) {
  return const_cast<llvm::Value*>(llvm::getUnderlyingObjectAggressive(pointer));
}

llvm::ModRefInfo sharedAccessOf(llvm::Instruction& instruction) {
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return sharedAccessOfCall(*call);
  llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
  if (!instruction.mayReadOrWriteMemory() || (address && isPrivate(address)))
    return llvm::ModRefInfo::NoModRef;
  return instruction.mayWriteToMemory() ? llvm::ModRefInfo::ModRef : llvm::ModRefInfo::Ref;
}

void blockBarrier(llvm::IRBuilder<>& builder) {
  callRuntime(builder, kBlockBarrier, builder.getVoidTy())->setConvergent();
}

llvm::Value* threadInBlock(llvm::IRBuilder<>& builder) {
  return readCoordinate(builder, kThreadInBlock);
}

llvm::Value* blockThreads(llvm::IRBuilder<>& builder) {
  return readCoordinate(builder, "__ferry_block_threads");
}

llvm::Value* blockInGrid(llvm::IRBuilder<>& builder) {
  return readCoordinate(builder, "__ferry_block_in_grid");
}

llvm::Value* gridBlocks(llvm::IRBuilder<>& builder) {
  return readCoordinate(builder, "__ferry_grid_blocks");
}

bool differsBetweenThreads(llvm::Value* value) {
  llvm::SetVector<llvm::Value*> inputs;
  inputs.insert(value);
  for (size_t next = 0; next < inputs.size(); next++) {
    auto* input = llvm::dyn_cast<llvm::Instruction>(inputs[next]);
    if (!input) continue;
    llvm::Value* address = llvm::getLoadStorePointerOperand(input);
    if (address && llvm::isa<llvm::AllocaInst>(objectOf(address))) return true;
    bool follows_operands = openmp::isRuntimeCall(*input) && !input->mayReadOrWriteMemory() &&
                            externalCallee(*input) != kThreadInBlock;
    if (llvm::isa<llvm::CallInst>(input) && !llvm::isa<llvm::IntrinsicInst>(input) &&
        !follows_operands)
      return true;
    inputs.insert_range(input->operand_values());
  }
  return false;
}

}  // namespace ferry::passes
