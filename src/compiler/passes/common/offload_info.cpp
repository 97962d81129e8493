#include "compiler/passes/common/offload_info.h"

#include <llvm/IR/Constants.h>
#include "abi/kernel_name.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

// A variable is listed as !{i32 1, !"NAME", ...}.
std::vector<llvm::MDNode*> variableRecords(const llvm::Module& module) {
  std::vector<llvm::MDNode*> records;
  if (llvm::NamedMDNode* entries = module.getNamedMetadata("omp_offload.info"))
    for (llvm::MDNode* entry : entries->operands())
      if (llvm::mdconst::extract<llvm::ConstantInt>(entry->getOperand(0))->isOne())
        records.push_back(entry);
  return records;
}

std::string nameIn(const llvm::MDNode& record) {
  return llvm::cast<llvm::MDString>(record.getOperand(1))->getString().str();
}

// A kernel's environment and outlined bodies have names that continue its own.
void renameKernelParts(llvm::Module& module, const std::map<std::string, std::string>& renames) {
  for (llvm::GlobalValue& symbol : module.global_values()) {
    if (!symbol.getName().starts_with(abi::kKernelPrefix)) continue;
    std::string name = symbol.getName().str();
    for (size_t cut = name.size(); cut != 0; cut = name.find_last_of("._", cut - 1)) {
      auto kernel = renames.find(name.substr(0, cut));
      if (kernel == renames.end()) continue;
      symbol.setName(kernel->second + name.substr(cut));
      break;
    }
  }
}

}  // namespace

std::vector<std::string> declareTargetVariables(const llvm::Module& module) {
  std::vector<std::string> names;
  for (const llvm::MDNode* record : variableRecords(module)) names.push_back(nameIn(*record));
  return names;
}

// The front ends list such a function as a variable, with a flag.
bool hasIndirectFunctions(const llvm::Module& module) {
  constexpr uint64_t kIndirectFlag = 8;
  return llvm::any_of(variableRecords(module), [](const llvm::MDNode* record) {
    return llvm::mdconst::extract<llvm::ConstantInt>(record->getOperand(2))
        ->equalsInt(kIndirectFlag);
  });
}

void translateFunctionPointers(llvm::Module& module, llvm::Value* table) {
  for (llvm::Function& function : module) {
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function)) {
      if (!call->isIndirectCall()) continue;
      llvm::IRBuilder<> builder(call);
      llvm::Value* both[] = {table, call->getCalledOperand()};
      call->setCalledOperand(callRuntime(builder, "__ferry_device_function", builder.getPtrTy(),
                                         llvm::ArrayRef(both).drop_front(table ? 0 : 1)));
    }
  }
}

void renameOffloaded(llvm::Module& module, const std::map<std::string, std::string>& renames) {
  renameKernelParts(module, renames);
  for (llvm::GlobalVariable& variable : module.globals())
    if (auto rename = renames.find(variable.getName().str());
        rename != renames.end() && variable.isDeclaration())
      variable.setName(rename->second);
  for (llvm::MDNode* record : variableRecords(module)) {
    auto rename = renames.find(nameIn(*record));
    llvm::GlobalVariable* variable = module.getNamedGlobal(nameIn(*record));
    if (rename == renames.end() || !variable) continue;
    variable->setName(rename->second);
    if (variable->hasLocalLinkage()) variable->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
    record->replaceOperandWith(1, llvm::MDString::get(module.getContext(), rename->second));
  }
}

}  // namespace ferry::passes
