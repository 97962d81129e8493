// Takes optimised code, and defines and exports those variables of device/openmp/host_variables.h
// that it still uses. That is how the host learns which services an image needs, so that it sets up
// no others.
#include "compiler/passes/gpu/memory/define_host_variables.h"

#include <llvm/IR/Constants.h>

#include "abi/device_environment.h"
#include "abi/device_services.h"

namespace ferry::passes {

void defineHostVariables(llvm::Module& module, Context& /*context*/) {
  for (const char* name : {abi::kDeviceEnvironmentSymbol, abi::kMessagesSymbol, abi::kFailureSymbol,
                           abi::kHeapSymbol, abi::kIndirectFunctionsSymbol}) {
    llvm::GlobalVariable* variable = module.getGlobalVariable(name);
    if (!variable) continue;
    variable->setInitializer(llvm::Constant::getNullValue(variable->getValueType()));
    variable->setExternallyInitialized(true);
    variable->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);
    variable->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  }
}

}  // namespace ferry::passes
