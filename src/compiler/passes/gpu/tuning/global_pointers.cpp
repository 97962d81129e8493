#include "compiler/passes/gpu/tuning/global_pointers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {
namespace {

bool mayBeLocalAddress(const llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return llvm::any_of(objects, [](const llvm::Value* object) {
    const auto* parameter = llvm::dyn_cast<llvm::Argument>(object);
    return llvm::isa<llvm::AllocaInst>(object) || (parameter && parameter->hasByValAttr()) ||
           object->getType()->getPointerAddressSpace() > kGlobalAddressSpace;
  });
}

// A constant can hide an address in an integer or an aggregate.
bool holdsLocalAddress(const llvm::Value* value) {
  if (value->getType()->isPointerTy()) return mayBeLocalAddress(value);
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return constant && llvm::any_of(constant->operand_values(), holdsLocalAddress);
}

bool keepsAddressInSight(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (!use->getType()->isPointerTy()) return false;
  if (llvm::isa<llvm::StoreInst>(user))
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user)) return use.getOperandNo() == 0;
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user))
    return call->isCallee(&use) || llvm::isa<llvm::MemIntrinsic, llvm::LifetimeIntrinsic>(call);
  return llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode,
                   llvm::SelectInst, llvm::ICmpInst>(user);
}

bool givesLocalAddressAway(llvm::Function* function) {
  for (llvm::Instruction& instruction : llvm::instructions(*function))
    for (llvm::Use& use : instruction.operands())
      if (!keepsAddressInSight(use) && holdsLocalAddress(use.get())) return true;
  return false;
}

}  // namespace

bool inferGlobalPointers(llvm::Function& kernel, const FunctionSet& functions) {
  std::vector<llvm::Instruction*> pointers;
  llvm::Type* flat = llvm::PointerType::get(kernel.getContext(), 0);
  for (llvm::Instruction& instruction : llvm::instructions(kernel))
    if (llvm::isa<llvm::LoadInst, llvm::ExtractElementInst>(instruction) &&
        instruction.getType() == flat)
      pointers.push_back(&instruction);
  if (pointers.empty() || llvm::any_of(functions, givesLocalAddressAway)) return false;

  // LLVM's infer-address-spaces takes it from here.
  for (llvm::Instruction* pointer : pointers) {
    llvm::IRBuilder<> builder(pointer->getNextNode());
    llvm::Value* global =
        builder.CreateAddrSpaceCast(pointer, builder.getPtrTy(kGlobalAddressSpace));
    pointer->replaceUsesWithIf(builder.CreateAddrSpaceCast(global, flat), [&](llvm::Use& use) {
      return use.getUser() != global && !llvm::isa<llvm::CallBase>(use.getUser());
    });
  }
  return true;
}

}  // namespace ferry::passes
