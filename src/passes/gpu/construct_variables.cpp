#include "passes/gpu/construct_variables.h"

#include <llvm/IR/Constants.h>

#include <algorithm>
#include <map>
#include <vector>

#include "abi/device_services.h"
#include "passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

// In order of priority, and then of appearance.
std::vector<llvm::Function*> takeList(llvm::Module& module, llvm::StringRef name) {
  llvm::GlobalVariable* list = module.getGlobalVariable(name);
  if (!list) return {};
  std::multimap<uint64_t, llvm::Function*> by_priority;
  for (const llvm::Use& item : list->getInitializer()->operands()) {
    auto* entry = llvm::cast<llvm::Constant>(item.get());
    if (auto* function = llvm::dyn_cast<llvm::Function>(entry->getAggregateElement(1)))
      by_priority.emplace(entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(),
                          function);
  }
  list->eraseFromParent();
  auto functions = llvm::make_second_range(by_priority);
  return {functions.begin(), functions.end()};
}

// It is generic, since a constructor may start a parallel region.
void createKernel(const char* name, llvm::ArrayRef<llvm::Function*> functions, Context& context) {
  if (functions.empty()) return;
  llvm::IRBuilder<> builder(functions.front()->getContext());
  llvm::Function* kernel =
      createHelper(*functions.front(),
                   llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false), name);
  kernel->setLinkage(llvm::GlobalValue::ExternalLinkage);
  kernel->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  kernel->setCallingConv(context.arch().isa == abi::Isa::Nvptx ? llvm::CallingConv::PTX_Kernel
                                                               : llvm::CallingConv::AMDGPU_KERNEL);
  builder.SetInsertPoint(&kernel->getEntryBlock());
  for (llvm::Function* function : functions) builder.CreateCall(function);
  builder.CreateRetVoid();
  context.kernels().push_back({.name = name,
                               .mode = abi::KernelMode::Generic,
                               .parameters = 1,
                               .max_threads = context.arch().lanes(),
                               .max_teams = 1});
}

}  // namespace

void constructVariables(llvm::Module& module, Context& context) {
  createKernel(abi::kConstructorKernel, takeList(module, "llvm.global_ctors"), context);
  std::vector<llvm::Function*> destructors = takeList(module, "llvm.global_dtors");
  std::ranges::reverse(destructors);
  createKernel(abi::kDestructorKernel, destructors, context);
}

}  // namespace ferry::passes
