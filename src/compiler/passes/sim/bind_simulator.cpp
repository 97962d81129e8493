// Takes kernels with their own parameters and calls of placeholder hooks. Gives the interface of
// abi/simulator.h: one signature for every kernel, and a table of hooks that the simulator fills
// in. The image then needs no symbol of the runtime's.
#include "compiler/passes/sim/bind_simulator.h"

#include "compiler/passes/sim/builder.h"
#include "compiler/passes/sim/lay_out_shared.h"

namespace ferry::passes::sim {
namespace {

llvm::GlobalVariable* exportVariable(llvm::Module& module, const llvm::Twine& name,
                                     llvm::Constant* value) {
  auto* variable =
      new llvm::GlobalVariable(module, value->getType(), false, llvm::GlobalValue::ExternalLinkage,
                               value, name, nullptr, llvm::GlobalValue::NotThreadLocal, 0);
  variable->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  return variable;
}

void readArguments(llvm::Function& kernel, llvm::Function& entry) {
  Builder builder(startOf(entry));
  builder.SetCurrentDebugLocation({});
  llvm::Value* words = builder.field(offsetof(abi::sim::Team, arguments), builder.getPtrTy());
  for (llvm::Argument& argument : kernel.args()) {
    llvm::Value* word =
        builder.CreateConstGEP1_32(builder.getInt64Ty(), words, argument.getArgNo());
    argument.replaceAllUsesWith(builder.CreateLoad(argument.getType(), word));
  }
  auto& team = llvm::cast<llvm::CallInst>(entry.getEntryBlock().front());
  replaceAndErase(team, entry.getArg(0));
}

// Every kernel gets the one signature that the simulator can call.
void exportKernel(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  llvm::IRBuilder<> types(module.getContext());
  auto* entry =
      llvm::Function::Create(llvm::FunctionType::get(types.getVoidTy(), {types.getPtrTy()}, false),
                             llvm::GlobalValue::InternalLinkage, "", module);
  entry->takeName(&kernel);
  entry->addFnAttrs(llvm::AttrBuilder(module.getContext(), kernel.getAttributes().getFnAttrs()));
  entry->setSubprogram(kernel.getSubprogram());
  entry->splice(entry->begin(), &kernel);
  readArguments(kernel, *entry);
  exportVariable(module, entry->getName() + abi::sim::kKernelSuffix,
                 llvm::ConstantStruct::getAnon({entry, types.getInt64(sharedExtent(kernel))}));
  kernel.replaceAllUsesWith(entry);
  kernel.eraseFromParent();
}

void callThroughTable(llvm::Function& placeholder, Hook hook, llvm::GlobalVariable& table) {
  for (llvm::User* user : llvm::make_early_inc_range(placeholder.users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::IRBuilder<> builder(call);
    llvm::Value* slot = builder.CreatePtrAdd(&table, builder.getInt64(static_cast<size_t>(hook)));
    if (hook == Hook::Access) call->setCallingConv(llvm::CallingConv::PreserveMost);
    call->setCalledOperand(builder.CreateLoad(builder.getPtrTy(), slot));
  }
  placeholder.eraseFromParent();
}

}  // namespace

void bindSimulator(llvm::Module& module, Context& context) {
  for (llvm::Function* kernel : context.kernelFunctions(module)) exportKernel(*kernel);

  llvm::IRBuilder<> types(module.getContext());
  exportVariable(module, abi::sim::kVersionSymbol, types.getInt32(abi::sim::kVersion));
  auto* table_type =
      llvm::ArrayType::get(types.getPtrTy(), sizeof(abi::sim::Hooks) / sizeof(void*));
  llvm::GlobalVariable* table =
      exportVariable(module, abi::sim::kHooksSymbol, llvm::Constant::getNullValue(table_type));
  for (llvm::Function& function : llvm::make_early_inc_range(module))
    if (std::optional<Hook> hook = hookOf(&function)) callThroughTable(function, *hook, *table);
}

}  // namespace ferry::passes::sim
