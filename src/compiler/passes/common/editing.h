// Small things that every kind of pass does to IR.
#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <vector>

namespace ferry::passes {

// A list, so that the caller may change the function as it goes.
template <typename Kind>
std::vector<Kind*> instructionsIn(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  return found;
}

// An instruction with no users needs no replacement.
inline void replaceAndErase(llvm::Instruction& old, llvm::Value* replacement) {
  if (!old.use_empty() || old.isUsedByMetadata()) old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

// A new function of the same module.
inline llvm::Function* copyOf(llvm::Function& function) {
  llvm::ValueToValueMapTy values;
  return llvm::CloneFunction(&function, values);
}

// Replaces the function with one that has more parameters; its own become those from `first_old`
// on. Its calls, and the attributes of parameters that move, are left to the caller.
llvm::Function* withType(llvm::Function& old, llvm::FunctionType* type, unsigned first_old);

// Moves the fixed-size locals of the entry block to its top, where they stay in the frame when the
// block is split. Returns the first instruction after them.
llvm::Instruction* gatherLocals(llvm::Function& function);

llvm::AllocaInst* createLocal(llvm::Function& function, llvm::Type* type, const llvm::Twine& name);

// Removes llvm.global_ctors or llvm.global_dtors. Returns its functions by priority, and then in
// order of appearance.
std::vector<llvm::Function*> takeFunctionList(llvm::Module& module, llvm::StringRef name);

inline bool startsWithAny(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

}  // namespace ferry::passes
