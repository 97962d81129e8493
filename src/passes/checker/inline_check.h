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

 private:
  void loadState();

  llvm::Function& function_;
  bool on_device_;
  llvm::Value* table_ = nullptr;
  llvm::Value* chunks_ = nullptr;
  llvm::Value* device_always_calls_ = nullptr;
};

}  // namespace ferry::passes::checker
