#include "compiler/flang/llvm/named_addresses.h"

#include "abi/variable_names.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::flang {

void nameAddresses(llvm::Module& device) {
  for (llvm::CallInst* call : passes::runtimeCallsStartingWith(device, abi::kNamedAddress)) {
    llvm::IRBuilder<> builder(call);
    llvm::Function* mark = call->getCalledFunction();
    // LLVM adds digits to a name that is taken, so this one ends in a dot.
    passes::replaceAndErase(*call, builder.CreatePtrAdd(call->getArgOperand(0), builder.getInt64(0),
                                                        mark->getName() + "."));
    if (mark->use_empty()) mark->eraseFromParent();
  }
}

}  // namespace ferry::flang
