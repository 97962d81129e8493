// Takes the device code of all objects, in which every function is visible, and hides all but the
// kernels and the variables that the host looks up. What is then unused is dropped. Later passes
// may change any function as they like, and are spared those that no kernel calls.
#include "compiler/passes/common/internalize.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/common/offload_info.h"
#include "compiler/passes/common/optimize.h"

namespace ferry::passes {
namespace {

// For cpu the front ends also emit a table of entries, which Ferry does not read.
void removeOffloadEntries(llvm::Module& module) {
  auto is_entry = [](const llvm::Constant* value) {
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
    return variable && variable->getSection() == "llvm_offload_entries";
  };
  llvm::removeFromUsedLists(module, is_entry);
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals()))
    if (is_entry(&variable) && variable.use_empty()) variable.eraseFromParent();
}

}  // namespace

void internalize(llvm::Module& module, Context& context) {
  removeOffloadEntries(module);
  llvm::StringSet<> exported;
  exported.insert_range(declareTargetVariables(module));
  for (const abi::KernelInfo& kernel : context.kernels()) exported.insert(kernel.name);
  for (llvm::GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    if (object.isDeclarationForLinker() || object.hasLocalLinkage()) continue;
    if (!exported.contains(object.getName())) continue;
    object.setLinkage(llvm::GlobalValue::ExternalLinkage);
    object.setVisibility(llvm::GlobalValue::ProtectedVisibility);
  }
  llvm::internalizeModule(
      module, [&](const llvm::GlobalValue& value) { return exported.contains(value.getName()); });
  runLlvmPasses(module, context, "globaldce");
}

}  // namespace ferry::passes
