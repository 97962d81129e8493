#include "passes/gpu/shapes/ir_tools.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {

std::vector<llvm::CallInst*> callsIn(llvm::Function& function, llvm::StringRef prefix) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      if (externalCallee(*call).starts_with(prefix)) calls.push_back(call);
  return calls;
}

llvm::Constant* addShared(llvm::Module& module, llvm::Type* type, llvm::Align alignment,
                          const llvm::Twine& name) {
  auto* variable = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                            llvm::UndefValue::get(type), name, nullptr,
                                            llvm::GlobalValue::NotThreadLocal, kSharedAddressSpace);
  variable->setAlignment(alignment);
  return llvm::ConstantExpr::getAddrSpaceCast(variable,
                                              llvm::PointerType::get(module.getContext(), 0));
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
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (!store || splitOffset(store->getPointerOperand(), function.getDataLayout()) != place)
      continue;
    if (found) return nullptr;
    found = store->getValueOperand();
  }
  return found;
}

void replaceAndErase(llvm::Instruction& old, llvm::Value* replacement) {
  old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

}  // namespace ferry::passes
