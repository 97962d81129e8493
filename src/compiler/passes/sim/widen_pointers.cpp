// Takes AMD's code, and gives code that still keeps its short pointers as 32 bits in memory.
//
// On AMD a pointer to shared or private memory has 32 bits, and the optimiser has laid memory out
// for that. On the host it becomes a whole address. Its low half is what memory and integers hold:
// a team's shared memory and stacks lie within 4 GiB, so the team can tell the rest.
#include "compiler/passes/sim/widen_pointers.h"

#include <llvm/Analysis/Utils/Local.h>

#include "compiler/passes/sim/builder.h"

namespace ferry::passes::sim {
namespace {

bool isNarrow(llvm::Type* type, const llvm::DataLayout& layout) {
  return type->isPtrOrPtrVectorTy() && layout.getPointerTypeSizeInBits(type) == 32;
}

bool holdsNarrow(llvm::Type* type, const llvm::DataLayout& layout) {
  return isNarrow(type, layout) || llvm::any_of(type->subtypes(), [&](llvm::Type* part) {
           return holdsNarrow(part, layout);
         });
}

llvm::Type* bitsOf(llvm::Type* pointer, Builder& builder) {
  return pointer->getWithNewType(builder.getInt32Ty());
}

llvm::Value* widen(llvm::Value* bits, llvm::Type* type, Builder& builder) {
  llvm::Value* base = builder.field(offsetof(abi::sim::Team, shared), builder.getInt64Ty());
  if (auto* vector = llvm::dyn_cast<llvm::VectorType>(type))
    base = builder.CreateVectorSplat(vector->getElementCount(), base);
  llvm::Value* offset = builder.CreateSub(bits, builder.CreateTrunc(base, bits->getType()));
  llvm::Value* address = builder.CreateAdd(base, builder.CreateZExt(offset, base->getType()));
  address = builder.CreateSelect(builder.CreateIsNull(bits),
                                 llvm::Constant::getNullValue(base->getType()), address);
  llvm::Value* flat = builder.CreateIntToPtr(address, type->getWithNewType(builder.getPtrTy()));
  return builder.CreateAddrSpaceCast(flat, type);
}

// Returns what takes the instruction's place, or null if it stays.
llvm::Value* rewrite(llvm::Instruction& instruction, const llvm::DataLayout& layout) {
  llvm::Type* type = instruction.getType();
  Builder builder(instruction);
  if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    if (!holdsNarrow(element->getSourceElementType(), layout)) return nullptr;
    return builder.CreatePtrAdd(element->getPointerOperand(),
                                llvm::emitGEPOffset(&builder, layout, element));
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    llvm::Value* value = store->getValueOperand();
    if (isNarrow(value->getType(), layout))
      store->setOperand(0, builder.CreatePtrToInt(value, bitsOf(value->getType(), builder)));
    return nullptr;
  }
  if (!isNarrow(type, layout)) return nullptr;
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    llvm::LoadInst* bits = builder.CreateAlignedLoad(
        bitsOf(type, builder), load->getPointerOperand(), load->getAlign(), load->isVolatile());
    bits->setAtomic(load->getOrdering(), load->getSyncScopeID());
    return widen(bits, type, builder);
  }
  if (llvm::isa<llvm::IntToPtrInst>(instruction))
    return widen(builder.CreateZExtOrTrunc(instruction.getOperand(0), bitsOf(type, builder)), type,
                 builder);
  return nullptr;
}

}  // namespace

void widenPointers(llvm::Module& module, Context& context) {
  if (context.arch().isa != abi::Isa::Amdgcn) return;
  for (llvm::Function& function : module) {
    for (llvm::Instruction* instruction : instructionsIn<llvm::Instruction>(function)) {
      llvm::Value* replacement = rewrite(*instruction, module.getDataLayout());
      if (!replacement) continue;
      replaceAndErase(*instruction, replacement);
    }
  }
}

}  // namespace ferry::passes::sim
