#include "compiler/passes/common/offload_info.h"

#include <llvm/IR/Constants.h>

#include "abi/kernel_name.h"
#include "abi/offload.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

// A variable is listed as !{i32 1, !"NAME", i32 FLAGS, ...}.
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

void addRecord(llvm::Module& module, llvm::StringRef name, uint32_t flags) {
  llvm::LLVMContext& context = module.getContext();
  auto number = [&](uint32_t value) {
    return llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(context, llvm::APInt(32, value)));
  };
  module.getOrInsertNamedMetadata("omp_offload.info")
      ->addOperand(llvm::MDNode::get(
          context, {number(1), llvm::MDString::get(context, name), number(flags), number(0)}));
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

bool hasIndirectFunctions(const llvm::Module& module) {
  return !indirectFunctionHolders(module).empty();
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

std::vector<std::string> indirectFunctionHolders(const llvm::Module& module) {
  std::vector<std::string> names;
  for (const llvm::MDNode* record : variableRecords(module))
    if (llvm::mdconst::extract<llvm::ConstantInt>(record->getOperand(2))
            ->equalsInt(abi::OffloadEntry::kIndirect))
      names.push_back(nameIn(*record));
  return names;
}

void listVariable(llvm::Module& module, llvm::StringRef name) { addRecord(module, name, 0); }

void listIndirectFunction(llvm::Module& module, llvm::StringRef holder) {
  addRecord(module, holder, abi::OffloadEntry::kIndirect);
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
