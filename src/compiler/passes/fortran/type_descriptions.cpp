// The input has calls that ask for the device's description of a Fortran type, and a variable for
// each description that holds its address. A polymorphic value from the host names the host's.
//
// In the output those variables are exported as indirect functions are, so the runtime fills the
// same table with them, and the calls search it. A program that never asks keeps none of this.
#include "compiler/passes/fortran/type_descriptions.h"

#include "abi/device_services.h"
#include "compiler/passes/common/editing.h"
#include "compiler/passes/common/offload_info.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

void lowerQuestion(llvm::CallInst& call, const char* search, bool has_types, Context& context) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* answer = call.getArgOperand(0);
  if (has_types) {
    std::vector<llvm::Value*> arguments = {answer};
    if (!context.arch().isGpu())
      arguments.insert(arguments.begin(),
                       call.getModule()->getOrInsertGlobal(
                           abi::kIndirectFunctionsSymbol,
                           llvm::StructType::get(builder.getPtrTy(), builder.getInt64Ty())));
    answer = callRuntime(builder, search, builder.getPtrTy(), arguments);
  }
  replaceAndErase(call, answer);
}

}  // namespace

bool asksForDescription(const llvm::GlobalValue* symbol) {
  return symbol->getName() == kOwnDescription || symbol->getName() == kHostDescription;
}

std::vector<std::string> descriptionHolders(const llvm::Module& module) {
  std::vector<std::string> names;
  for (const llvm::GlobalVariable& variable : module.globals())
    if (variable.getName().ends_with(kDescriptionHolderSuffix))
      names.push_back(variable.getName().str());
  return names;
}

void findTypeDescriptions(llvm::Module& module, Context& context) {
  std::vector<llvm::CallInst*> for_own = runtimeCalls(module, kOwnDescription),
                               for_host = runtimeCalls(module, kHostDescription);
  if (for_own.empty() && for_host.empty()) return;
  std::vector<std::string> holders = descriptionHolders(module);
  for (const std::string& holder : holders) listIndirectFunction(module, holder);
  for (llvm::CallInst* call : for_own)
    lowerQuestion(*call, "__ferry_device_function", !holders.empty(), context);
  for (llvm::CallInst* call : for_host)
    lowerQuestion(*call, "__ferry_host_address", !holders.empty(), context);
}

}  // namespace ferry::passes
