#include "compiler/flang/llvm/traits.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "abi/device_traits.h"
#include "compiler/flang/markers.h"

namespace ferry::flang {

void resolveTraits(llvm::Module& module, const abi::Arch* device) {
  abi::Host host = abi::hostOfTriple(module.getTargetTriple().str()).value_or(abi::kThisHost);
  abi::DeviceTraits traits = abi::traitsOf(device ? *device : abi::Arch{}, host, device == nullptr);
  llvm::SmallPtrSet<llvm::Function*, 4> changed;
  for (llvm::Function& question : llvm::make_early_inc_range(module)) {
    llvm::StringRef name = question.getName();
    bool is_trait = name.consume_front(markers::kHasTrait);
    if (!is_trait && !(device && std::string_view(name) == markers::kDeviceHasTrait)) continue;
    auto [selector, property] = name.split('_');
    bool holds = is_trait && abi::hasTrait(traits, selector, property);
    while (!question.use_empty()) {
      auto* call = llvm::cast<llvm::Instruction>(question.user_back());
      changed.insert(call->getFunction());
      llvm::WeakVH remains(call);
      llvm::replaceAndRecursivelySimplify(call, llvm::ConstantInt::get(call->getType(), holds));
      if (remains) call->eraseFromParent();
    }
    question.eraseFromParent();
  }
  for (llvm::Function* function : changed) llvm::removeUnreachableBlocks(*function);
}

}  // namespace ferry::flang
