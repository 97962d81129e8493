#include "compiler/flang/llvm/gfortran_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/gfortran.h"

namespace ferry::flang {
namespace {

void defineAsCall(llvm::Function& function, llvm::FunctionCallee real, uint64_t descriptors) {
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  function.setSubprogram(nullptr);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  llvm::Type* pointer = builder.getPtrTy();
  std::vector<llvm::Value*> arguments;
  for (llvm::Argument& argument : function.args()) {
    arguments.push_back(&argument);
    if ((descriptors >> argument.getArgNo() & 1) == 0) continue;
    llvm::Value* room = builder.CreateAlloca(
        builder.getInt64Ty(), builder.getInt32(abi::kGfortranDescriptorBytes / sizeof(int64_t)));
    arguments.back() =
        builder.CreateCall(function.getParent()->getOrInsertFunction(abi::kToGfortranDescriptor,
                                                                     pointer, pointer, pointer),
                           {&argument, room});
  }
  llvm::Value* result = builder.CreateCall(real, arguments);
  builder.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
}

}  // namespace

void callGfortranProcedures(llvm::Module& host) {
  for (llvm::Function& function : llvm::make_early_inc_range(host)) {
    if (!function.getName().starts_with(abi::kGfortranPrefix)) continue;
    llvm::SmallVector<llvm::StringRef> parts;
    function.getName().split(parts, '$');
    uint64_t descriptors = 0;
    if (parts.size() != 5 || parts[1].getAsInteger(10, descriptors)) continue;
    llvm::FunctionCallee real = host.getOrInsertFunction(
        parts[2].empty() ? parts[3].str() + "_" : ("__" + parts[2] + "_MOD_" + parts[3]).str(),
        function.getFunctionType());
    if (descriptors != 0) {
      defineAsCall(function, real, descriptors);
      continue;
    }
    // A library knows some of its procedures by their addresses.
    function.replaceAllUsesWith(real.getCallee());
    function.eraseFromParent();
  }
}

}  // namespace ferry::flang
