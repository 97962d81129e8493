#pragma once

#include "passes/checker/accesses.h"

namespace ferry::passes::checker {

// Puts the inline test of the shadow before each access of one function.
class InlineCheck {
 public:
  InlineCheck(llvm::Function& function, bool on_device)
      : function_(function), on_device_(on_device) {}

  // Returns where the call to the library goes.
  llvm::Instruction* guard(const Access& access);

  // Makes a call that only the race check needs depend on that check being on.
  void onlyForRaces(llvm::Instruction& call);

 private:
  void loadState();
  llvm::Value* stateField(llvm::IRBuilder<>& builder, size_t offset, llvm::Type* type) const;

  llvm::Function& function_;
  bool on_device_;
  llvm::Value* table_ = nullptr;
  llvm::Value* chunks_ = nullptr;
  llvm::Value* checks_races_ = nullptr;
};

}  // namespace ferry::passes::checker
