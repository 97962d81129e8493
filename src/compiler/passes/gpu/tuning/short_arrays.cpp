// Takes a short private array that is used at a subscript known only at run time, and goes through
// all its elements instead. Registers have no addresses, so one such access would keep the whole
// array on the stack, or on AMD in shared memory:
//
//   x = d[k];    ->    x = k == 0 ? d[0] : k == 1 ? d[1] : d[2];
#include "compiler/passes/gpu/tuning/short_arrays.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/passes/common/loop_analyses.h"
#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {
namespace {

constexpr uint64_t kMostElements = 8, kMostChoices = 32;
constexpr uint64_t kLargestUnrolledArray = 256, kMostTrips = 4, kLongestUnrolledLoop = 200;

uint64_t bytesOf(const llvm::Instruction& access) {
  return access.getDataLayout().getTypeAllocSize(llvm::getLoadStoreType(&access)).getFixedValue();
}

// Returns false if the array would stay in memory anyway.
bool findVaryingAccesses(llvm::Value& address, bool varies,
                         std::vector<llvm::Instruction*>& found) {
  return llvm::all_of(address.uses(), [&](llvm::Use& use) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user))
      return step->getType()->isPointerTy() &&
             findVaryingAccesses(*step, varies || !step->hasAllConstantIndices(), found);
    bool is_access = llvm::isa<llvm::LoadInst>(user) ||
                     (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1);
    if (is_access && varies) found.push_back(user);
    return user->isLifetimeStartOrEnd() || (is_access && !user->isAtomic() && !user->isVolatile());
  });
}

void pick(llvm::Instruction& access, llvm::AllocaInst& array, uint64_t array_bytes) {
  llvm::IRBuilder<> builder(&access);
  llvm::Value *offset = builder.getInt32(0), *picked = nullptr;
  for (auto* step = llvm::cast<llvm::GetElementPtrInst>(llvm::getLoadStorePointerOperand(&access));
       step; step = llvm::dyn_cast<llvm::GetElementPtrInst>(step->getPointerOperand()))
    offset = builder.CreateAdd(
        offset, builder.CreateTrunc(llvm::emitGEPOffset(&builder, access.getDataLayout(), step),
                                    builder.getInt32Ty()));
  llvm::Align size(bytesOf(access));
  for (uint64_t at = 0; at + size.value() <= array_bytes; at += size.value()) {
    llvm::Value* address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &array, at);
    llvm::Value* element =
        builder.CreateAlignedLoad(llvm::getLoadStoreType(&access), address, size);
    llvm::Value* is_here = builder.CreateICmpEQ(offset, builder.getInt32(at));
    if (llvm::isa<llvm::StoreInst>(access))
      builder.CreateAlignedStore(builder.CreateSelect(is_here, access.getOperand(0), element),
                                 address, size);
    else
      picked = picked ? builder.CreateSelect(is_here, element, picked) : element;
  }
  if (picked) access.replaceAllUsesWith(picked);
  access.eraseFromParent();
}

bool indexesShortArray(const llvm::Instruction& access, const llvm::Loop& loop,
                       llvm::ScalarEvolution& evolution) {
  auto* address = const_cast<llvm::Value*>(llvm::getLoadStorePointerOperand(&access));
  const auto* array =
      address ? llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(address)) : nullptr;
  return array && array->isStaticAlloca() &&
         array->getAllocationSize(access.getDataLayout())->getFixedValue() <=
             kLargestUnrolledArray &&
         evolution.hasComputableLoopEvolution(evolution.getSCEV(address->stripPointerCasts()),
                                              &loop);
}

}  // namespace

void unrollLoopsOverShortArrays(llvm::Function& function) {
  if (instructionsIn<llvm::AllocaInst>(function).empty()) return;
  LoopAnalyses analyses(function);
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    // The count is of the header, which runs once more where the test is at the top.
    unsigned trips = analyses.evolution.getSmallConstantTripCount(loop);
    if (!loop->isInnermost() || trips == 0 || trips > kMostTrips + 1 ||
        llvm::hasUnrollTransformation(loop) != llvm::TM_Unspecified)
      continue;
    size_t length = 0;
    bool helps = false;
    for (const llvm::BasicBlock* block : loop->blocks()) {
      length += block->size();
      for (const llvm::Instruction& access : *block)
        helps = helps || indexesShortArray(access, *loop, analyses.evolution);
    }
    llvm::LLVMContext& context = function.getContext();
    llvm::MDNode* fully =
        llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.full"));
    if (helps && length <= kLongestUnrolledLoop)
      loop->setLoopID(
          llvm::makePostTransformationMetadata(context, loop->getLoopID(), {}, {fully}));
  }
}

bool pickFromShortArrays(llvm::Function& function) {
  bool changed = false;
  for (llvm::AllocaInst* array : instructionsIn<llvm::AllocaInst>(function)) {
    std::vector<llvm::Instruction*> accesses;
    if (!array->isStaticAlloca() || !findVaryingAccesses(*array, false, accesses)) continue;
    uint64_t bytes = array->getAllocationSize(function.getDataLayout())->getFixedValue();
    // Its alignment shows that an access takes a whole element.
    auto is_cheap = [&](const llvm::Instruction* access) {
      uint64_t size = bytesOf(*access);
      return llvm::isPowerOf2_64(size) &&
             size <= std::min(llvm::getLoadStoreAlignment(access), array->getAlign()).value() &&
             size <= bytes && bytes / size <= kMostElements &&
             bytes / size * accesses.size() <= kMostChoices;
    };
    if (accesses.empty() || !llvm::all_of(accesses, is_cheap)) continue;
    // Or a store would keep the other elements from one life of the array to the next.
    auto* whole =
        llvm::ArrayType::get(llvm::getLoadStoreType(accesses[0]), bytes / bytesOf(*accesses[0]));
    for (llvm::User* user : llvm::to_vector(array->users()))
      if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user))
        llvm::IRBuilder<>(marker).CreateStore(llvm::Constant::getNullValue(whole), array);
    for (llvm::Instruction* access : accesses) pick(*access, *array, bytes);
    changed = true;
  }
  return changed;
}

}  // namespace ferry::passes
