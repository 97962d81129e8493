#pragma once

#include <llvm/IR/LegacyPassManager.h>

namespace ferry::codegen {

// Gives the function the nested control flow that AMD's GPUs need.
void structurize(llvm::Function& function);

// A code generator's passes, with structurize() in the place of LLVM's own StructurizeCFG.
class CodegenPasses : public llvm::legacy::PassManager {
 public:
  void add(llvm::Pass* pass) override;
  static bool replaces(const llvm::Pass& pass);
};

}  // namespace ferry::codegen
