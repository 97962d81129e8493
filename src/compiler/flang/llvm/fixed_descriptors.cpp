#include "compiler/flang/llvm/fixed_descriptors.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/fortran/descriptor_arguments.h"

namespace ferry::flang {

void labelFixedDescriptors(llvm::Module& device) {
  for (const char* marker : {kFixedBox, kFixedReference}) {
    llvm::Function* function = device.getFunction(marker);
    if (!function) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function->users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      uint64_t rank = llvm::cast<llvm::ConstantInt>(call->getArgOperand(1))->getZExtValue();
      if (llvm::Argument* parameter = passes::parameterBehind(call->getArgOperand(0)))
        parameter->addAttr(llvm::Attribute::get(device.getContext(), passes::kFixedDescriptorRank,
                                                std::to_string(rank)));
      call->eraseFromParent();
    }
    function->eraseFromParent();
  }
}

}  // namespace ferry::flang
