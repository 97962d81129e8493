#include "compiler/flang/llvm/shared_variables.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "abi/kernel_name.h"

namespace ferry::flang {
namespace {

// A variable's entry reads !{i32 1, !"NAME", i32 KIND, i32 ORDER}.
constexpr uint64_t kVariableEntry = 1;
constexpr uint64_t kLinkKind = 1;

uint64_t numberAt(const llvm::MDNode& entry, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(entry.getOperand(index))->getZExtValue();
}

}  // namespace

void repairSharedVariables(llvm::Module& device) {
  const llvm::NamedMDNode* entries = device.getNamedMetadata("omp_offload.info");
  if (!entries) return;
  for (const llvm::MDNode* entry : entries->operands()) {
    // Kernels do load the pointer of a `link` variable.
    if (numberAt(*entry, 0) != kVariableEntry || numberAt(*entry, 2) == kLinkKind) continue;
    llvm::StringRef name = llvm::cast<llvm::MDString>(entry->getOperand(1))->getString();
    llvm::GlobalVariable* pointer = device.getNamedGlobal(name);
    if (!pointer || !name.consume_back(abi::kPointerSuffix)) continue;
    llvm::GlobalVariable* variable = device.getNamedGlobal(name);
    if (!variable) continue;
    pointer->replaceUsesWithIf(variable, [](const llvm::Use& use) {
      return !llvm::isa<llvm::ConstantArray>(use.getUser());  // llvm.compiler.used
    });
  }
}

}  // namespace ferry::flang
