// The input has calls that ask for the device's description of a Fortran type, and a variable for
// each description that holds its address. A polymorphic value from the host names the host's.
//
// In the output those variables are exported as indirect functions are, so the runtime fills the
// same table with them, and the calls search it. A program that never asks keeps none of this.
#include "compiler/passes/fortran/type_descriptions.h"

#include "abi/device_services.h"
#include "abi/offload.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

void listAsIndirect(llvm::GlobalVariable& holder) {
  llvm::IRBuilder<> builder(holder.getContext());
  auto number = [&](uint32_t value) {
    return llvm::ConstantAsMetadata::get(builder.getInt32(value));
  };
  holder.getParent()
      ->getOrInsertNamedMetadata("omp_offload.info")
      ->addOperand(
          llvm::MDNode::get(holder.getContext(),
                            {number(1), llvm::MDString::get(holder.getContext(), holder.getName()),
                             number(abi::OffloadEntry::kIndirect), number(0)}));
}

}  // namespace

void findTypeDescriptions(llvm::Module& module, Context& context) {
  std::vector<llvm::CallInst*> calls = runtimeCalls(module, kOwnDescription);
  if (calls.empty()) return;
  bool has_types = false;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.getName().ends_with(kDescriptionHolderSuffix)) continue;
    listAsIndirect(variable);
    has_types = true;
  }
  for (llvm::CallInst* call : calls) {
    llvm::IRBuilder<> builder(call);
    llvm::Value* own = call->getArgOperand(0);
    if (has_types) {
      std::vector<llvm::Value*> arguments = {own};
      if (!context.arch().isGpu())
        arguments.insert(arguments.begin(),
                         module.getOrInsertGlobal(
                             abi::kIndirectFunctionsSymbol,
                             llvm::StructType::get(builder.getPtrTy(), builder.getInt64Ty())));
      own = callRuntime(builder, "__ferry_device_function", builder.getPtrTy(), arguments);
    }
    call->replaceAllUsesWith(own);
    call->eraseFromParent();
  }
}

}  // namespace ferry::passes
