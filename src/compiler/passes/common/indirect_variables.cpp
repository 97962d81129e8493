// Takes code that uses a device copy of a variable X, and gives code that goes through the pointer
// X_decl_tgt_ref_ptr, where there is one. A `link` variable, and under unified shared memory any
// declare-target variable, is where the runtime points that. Flang's procedures use the copy
// instead, which nothing ever fills. The users of a variable that only the host defines get a
// pointer too.
#include "compiler/passes/common/indirect_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include <map>

#include "abi/kernel_name.h"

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

void addPointerTo(llvm::GlobalVariable& variable, const llvm::Twine& name) {
  auto* type = llvm::PointerType::getUnqual(variable.getContext());
  auto* pointer = new llvm::GlobalVariable(*variable.getParent(), type, false,
                                           llvm::GlobalValue::ExternalLinkage,
                                           llvm::ConstantPointerNull::get(type), name);
  pointer->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  pointer->setExternallyInitialized(true);
  redirect(variable, *pointer);
}

}  // namespace

void useIndirectVariables(llvm::Module& module, Context& /*context*/) {
  for (llvm::GlobalVariable& pointer : module.globals()) {
    llvm::StringRef name = pointer.getName();
    if (!name.consume_back(abi::kPointerSuffix)) continue;
    if (llvm::GlobalVariable* variable = module.getNamedGlobal(name)) redirect(*variable, pointer);
  }
  for (llvm::GlobalVariable& variable : module.globals())
    if (llvm::StringRef name = variable.getName(); name.consume_back(kOnHostSuffix))
      addPointerTo(variable, name + abi::kPointerSuffix);
}

}  // namespace ferry::passes
