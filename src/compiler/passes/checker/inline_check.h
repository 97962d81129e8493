#pragma once

#include "compiler/passes/checker/accesses.h"

namespace ferry::passes::checker {

// Reads whether the race check is on. The load has this metadata.
inline constexpr llvm::StringLiteral kAsksForRaces = "ferry.races";
llvm::Value* loadChecksRaces(llvm::IRBuilder<>& builder);

// Puts the inline test of the shadow before each access of one function.
class InlineCheck {
 public:
  InlineCheck(llvm::Function& function, bool on_device)
      : function_(function), on_device_(on_device), hooks_(*function.getParent()) {}

  // These return where the call to the library goes. The second is for an access of `site`.
  llvm::Instruction* guard(const Access& access);
  llvm::Instruction* guardWithRaces(const Access& access, llvm::Constant& site);

  // Makes the call that announces an iteration only if the race check needs it.
  void guardIteration(llvm::CallBase& step);

 private:
  void loadState();
  llvm::Value* ofThread(llvm::StringRef what, llvm::Value*& known);

  llvm::Function& function_;
  bool on_device_;
  Hooks hooks_;
  llvm::Value* table_ = nullptr;
  llvm::Value* chunks_ = nullptr;
  llvm::Value* checks_races_ = nullptr;
  llvm::Value* position_ = nullptr;
  llvm::Value* windows_ = nullptr;
};

}  // namespace ferry::passes::checker
