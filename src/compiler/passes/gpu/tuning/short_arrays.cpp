// Takes a short private array that is read at a subscript known only at run time, and reads all its
// elements instead. Registers have no addresses, so one such read would keep the whole array on the
// stack, or on AMD in shared memory:
//
//   x = d[k];    ->    x = k == 0 ? d[0] : k == 1 ? d[1] : d[2];
#include "compiler/passes/gpu/tuning/short_arrays.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {
namespace {

constexpr uint64_t kMostElements = 8, kMostChoices = 24;

uint64_t bytesOf(const llvm::LoadInst& load) {
  return load.getDataLayout().getTypeAllocSize(load.getType()).getFixedValue();
}

// Returns false if the array would stay in memory anyway.
bool findVaryingReads(llvm::Value& address, bool varies, std::vector<llvm::LoadInst*>& reads) {
  return llvm::all_of(address.uses(), [&](llvm::Use& use) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user))
      return step->getType()->isPointerTy() &&
             findVaryingReads(*step, varies || !step->hasAllConstantIndices(), reads);
    if (user->isAtomic() || user->isVolatile()) return false;
    auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
    if (load && varies) reads.push_back(load);
    return load || user->isLifetimeStartOrEnd() ||
           (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1 && !varies);
  });
}

void pick(llvm::LoadInst& read, llvm::AllocaInst& array, uint64_t array_bytes) {
  llvm::IRBuilder<> builder(&read);
  llvm::Value *offset = builder.getInt32(0), *picked = nullptr;
  for (auto* step = llvm::cast<llvm::GetElementPtrInst>(read.getPointerOperand()); step;
       step = llvm::dyn_cast<llvm::GetElementPtrInst>(step->getPointerOperand()))
    offset = builder.CreateAdd(
        offset, builder.CreateTrunc(llvm::emitGEPOffset(&builder, read.getDataLayout(), step),
                                    builder.getInt32Ty()));
  for (uint64_t at = 0; at + bytesOf(read) <= array_bytes; at += bytesOf(read)) {
    llvm::Value* element = builder.CreateAlignedLoad(
        read.getType(), builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &array, at),
        llvm::Align(bytesOf(read)));
    picked = picked ? builder.CreateSelect(builder.CreateICmpEQ(offset, builder.getInt32(at)),
                                           element, picked)
                    : element;
  }
  replaceAndErase(read, picked);
}

}  // namespace

bool pickFromShortArrays(llvm::Function& function) {
  bool changed = false;
  for (llvm::AllocaInst* array : instructionsIn<llvm::AllocaInst>(function)) {
    std::vector<llvm::LoadInst*> reads;
    if (!array->isStaticAlloca() || !findVaryingReads(*array, false, reads)) continue;
    uint64_t bytes = array->getAllocationSize(function.getDataLayout())->getFixedValue();
    // Its alignment shows that a read takes a whole element.
    auto is_cheap = [&](const llvm::LoadInst* read) {
      uint64_t size = bytesOf(*read);
      return llvm::isPowerOf2_64(size) &&
             size <= std::min(read->getAlign(), array->getAlign()).value() && size <= bytes &&
             bytes / size <= kMostElements && bytes / size * reads.size() <= kMostChoices;
    };
    if (reads.empty() || !llvm::all_of(reads, is_cheap)) continue;
    for (llvm::LoadInst* read : reads) pick(*read, *array, bytes);
    changed = true;
  }
  return changed;
}

}  // namespace ferry::passes
