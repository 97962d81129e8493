#include "passes/fortran/indirect_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include <map>

namespace ferry::passes {
namespace {

void redirect(llvm::GlobalVariable& variable, llvm::GlobalVariable& pointer) {
  llvm::convertUsersOfConstantsToInstructions({&variable});
  std::map<llvm::Function*, llvm::Value*> addresses;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (!user) continue;
    llvm::Value*& address = addresses[user->getFunction()];
    if (!address) {
      llvm::IRBuilder<> builder(
          &*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      address = builder.CreateAddrSpaceCast(builder.CreateLoad(builder.getPtrTy(), &pointer),
                                            variable.getType());
    }
    use.set(address);
  }
}

}  // namespace

void useIndirectVariables(llvm::Module& module, Context& /*context*/) {
  for (llvm::GlobalVariable& pointer : module.globals()) {
    llvm::StringRef name = pointer.getName();
    if (!name.consume_back("_decl_tgt_ref_ptr")) continue;
    if (llvm::GlobalVariable* variable = module.getNamedGlobal(name)) redirect(*variable, pointer);
  }
}

}  // namespace ferry::passes
