// Element k of a private array is, for all lanes together, vector k of its copy.
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/vectors/independent_loops.h"
#include "compiler/passes/cpu/vectors/lane_body.h"

namespace ferry::passes::cpu {

llvm::AllocaInst* LaneBody::copyOf(llvm::AllocaInst& array) {
  llvm::AllocaInst*& copy = arrays_[&array];
  if (copy) return copy;
  uint64_t bytes = array.getAllocationSize(array.getDataLayout())->getFixedValue() * lanes_;
  copy = createLocal(*array.getFunction(), llvm::ArrayType::get(builder_.getInt8Ty(), bytes),
                     "lanes.array");
  copy->setAlignment(llvm::Align(kCacheLineBytes));
  markSharedByTeam(*copy);  // so that other loops do not take it for a private variable
  return copy;
}

// In bytes of the original array: one for all lanes if the access is consecutive, else a vector.
// It is the sum of the two, and the second is constant.
std::pair<llvm::Value*, llvm::Value*> LaneBody::offsetOf(llvm::Instruction& access) {
  bool shared = plan_.isConsecutive(access);
  llvm::Type* type = shared ? builder_.getInt64Ty() : widen(builder_.getInt32Ty());
  auto constant = [&](const llvm::APInt& value) {
    return llvm::ConstantInt::get(type, value.trunc(type->getScalarSizeInBits()));
  };
  llvm::Value* offset = llvm::Constant::getNullValue(type);
  llvm::APInt fixed(64, 0);
  for (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(getLoadStorePointerOperand(&access));
       step; step = llvm::dyn_cast<llvm::GetElementPtrInst>(step->getPointerOperand())) {
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
    step->collectOffset(access.getDataLayout(), 64, scales, fixed);
    for (const auto& [index, scale] : scales) {
      llvm::Value* own = builder_.CreateSExtOrTrunc(shared ? scalar(index) : vector(index), type);
      offset = builder_.CreateAdd(offset, builder_.CreateMul(own, constant(scale)));
    }
  }
  return {offset, constant(fixed)};
}

void LaneBody::emitArrayAccess(llvm::Instruction& access, llvm::Value* mask) {
  llvm::Type *element = llvm::getLoadStoreType(&access), *type = widen(element);
  llvm::Align alignment = llvm::getLoadStoreAlignment(&access);
  auto [varying, fixed] = offsetOf(access);
  llvm::Value *copy = copyOf(*plan_.arrays().arrayOf(access)),
              *offset = builder_.CreateAdd(varying, fixed);
  llvm::Value* stored = llvm::isa<llvm::StoreInst>(access) ? vector(access.getOperand(0)) : nullptr;
  auto address_at = [&](llvm::Value* bytes) {
    return builder_.CreatePtrAdd(
        copy, builder_.CreateMul(bytes, llvm::ConstantInt::get(bytes->getType(), lanes_)));
  };
  // Returns the vector as it was.
  auto access_vector = [&](llvm::Value* bytes, llvm::Value* lanes) {
    llvm::Value* address = address_at(bytes);
    llvm::Value* old = builder_.CreateAlignedLoad(type, address, llvm::Align(1));
    if (stored)
      builder_.CreateAlignedStore(lanes ? builder_.CreateSelect(lanes, stored, old) : stored,
                                  address, llvm::Align(1));
    return old;
  };

  llvm::Value* loaded = nullptr;
  if (plan_.isConsecutive(access)) {
    loaded = access_vector(offset, mask);
  } else if (unsigned elements = plan_.arrays().elementsToPickFrom(access)) {
    uint64_t size = access.getDataLayout().getTypeAllocSize(element).getFixedValue();
    for (uint64_t bytes = 0; bytes < elements * size; bytes += size) {
      // With Fortran's lower bound on the constant side, a test of a chosen subscript folds away.
      llvm::Value* here = builder_.CreateICmpEQ(
          varying, builder_.CreateSub(llvm::ConstantInt::get(offset->getType(), bytes), fixed));
      if (mask) here = builder_.CreateLogicalAnd(mask, here);
      llvm::Value* old = access_vector(builder_.getInt64(bytes), here);
      loaded = loaded ? builder_.CreateSelect(here, old, loaded) : old;
    }
  } else {
    // An idle lane rewrites its first element, which costs less than a branch for each.
    if (mask)
      offset = builder_.CreateSelect(mask, offset, llvm::Constant::getNullValue(offset->getType()));
    llvm::Value* addresses = builder_.CreateGEP(element, address_at(offset),
                                                builder_.CreateStepVector(offset->getType()));
    loaded = builder_.CreateMaskedGather(type, addresses, alignment);
    if (stored)
      builder_.CreateMaskedScatter(mask ? builder_.CreateSelect(mask, stored, loaded) : stored,
                                   addresses, alignment);
  }
  if (!stored) define(&access, builder_.CreateExtractElement(loaded, uint64_t{0}), loaded);
}

}  // namespace ferry::passes::cpu
