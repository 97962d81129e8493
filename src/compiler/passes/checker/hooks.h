// Writing calls to the checker's library (runtime/checker/hooks.cpp) into a module.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

#include <vector>

#include "abi/checker.h"

#include "compiler/passes/common/control_flow.h"
#include "compiler/passes/common/editing.h"

namespace ferry::passes::checker {

class Hooks {
 public:
  explicit Hooks(llvm::Module& module) : module_(module) {}

  llvm::Module& module() const { return module_; }

  // Calls __ferry_check_NAME. Pointers become generic ones; integers are passed as they are.
  llvm::CallInst* call(llvm::IRBuilder<>& builder, llvm::StringRef name,
                       llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result = nullptr);

  // A pointer to an abi::check::Site.
  llvm::Constant* site(const llvm::Instruction& instruction, llvm::StringRef variable,
                       uint32_t flags = 0);
  llvm::Constant* siteWithNoLine(llvm::StringRef variable);
  static llvm::Constant* flagsOf(llvm::Constant& site);

  // A generic pointer to a new constant.
  llvm::Constant* constant(llvm::Constant* value);

 private:
  llvm::Constant* text(llvm::StringRef value);
  llvm::Constant* site(llvm::StringRef file, llvm::StringRef function, llvm::StringRef variable,
                       uint32_t line, uint32_t column, uint32_t flags);

  llvm::Module& module_;
  llvm::StringMap<llvm::Constant*> texts_;
  uint32_t sites_ = 0;
};

// Where code goes that is to run when the call or invoke has returned.
llvm::Instruction* after(llvm::Instruction& instruction);

// A builder whose calls have a source line, as those of a function with lines must.
struct BuilderAt : llvm::IRBuilder<> {
  explicit BuilderAt(llvm::Instruction* before);
};

std::vector<llvm::CallBase*> callsIn(llvm::Function& function);
// Empty for an indirect call.
llvm::StringRef calleeName(const llvm::CallBase& call);

}  // namespace ferry::passes::checker
