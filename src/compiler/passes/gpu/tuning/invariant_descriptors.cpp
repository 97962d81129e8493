// Flang's alias tags tell descriptors from data. LLVM uses them too, but gives up at the first
// atomic operation or barrier.
#include "compiler/passes/gpu/tuning/invariant_descriptors.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {
namespace {

// A tag's second operand is its type, and a type is !{name, parent, offset}.
bool hasAliasType(const llvm::Instruction& access, llvm::StringRef name) {
  const llvm::MDNode* type = access.getMetadata(llvm::LLVMContext::MD_tbaa);
  while (type && type->getNumOperands() > 1) {
    const auto* own = llvm::dyn_cast<llvm::MDString>(type->getOperand(0));
    if (own && own->getString() == name) return true;
    type = llvm::dyn_cast<llvm::MDNode>(type->getOperand(1));
  }
  return false;
}

// Whether it lies in memory that the host set up.
bool isMapped(llvm::Value* address) {
  llvm::Value* object = objectOf(address);
  return llvm::isa<llvm::Argument, llvm::GlobalVariable>(object) &&
         object->getType()->getPointerAddressSpace() <= kGlobalAddressSpace;
}

bool mayWriteMappedDescriptor(llvm::Instruction& instruction, const llvm::Function& kernel) {
  if (!instruction.mayWriteToMemory() || instruction.isAtomic()) return false;
  llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
  if (auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) address = fill->getRawDest();
  // A function's own instructions speak for it.
  if (!address) return !llvm::isa<llvm::CallBase>(instruction);
  llvm::Value* object = objectOf(address);
  bool is_scratch = object == kernel.getArg(0);
  return !is_scratch && !llvm::isa<llvm::AllocaInst>(object) &&
         object->getType()->getPointerAddressSpace() != kSharedAddressSpace &&
         !hasAliasType(instruction, "any data access");
}

void alignField(llvm::LoadInst& load) {
  constexpr int64_t kFieldBytes = 8;
  llvm::Type* field = load.getType()->getScalarType();
  bool is_field = field->isPointerTy() || field->isIntegerTy(64);
  if (is_field &&
      splitOffset(load.getPointerOperand(), load.getDataLayout()).second % kFieldBytes == 0)
    load.setAlignment(std::max(load.getAlign(), llvm::Align(kFieldBytes)));
}

}  // namespace

bool markDescriptorsInvariant(llvm::Function& kernel, const FunctionSet& functions) {
  std::vector<llvm::LoadInst*> reads;
  bool written = false;
  for (llvm::Function* function : functions) {
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      written = written || mayWriteMappedDescriptor(instruction, kernel);
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load && load->isSimple() && hasAliasType(*load, "descriptor member"))
        reads.push_back(load);
    }
  }
  for (llvm::LoadInst* load : reads) {
    alignField(*load);
    if (!written && load->getFunction() == &kernel && isMapped(load->getPointerOperand()))
      load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                        llvm::MDNode::get(kernel.getContext(), {}));
  }
  return !reads.empty();
}

}  // namespace ferry::passes
