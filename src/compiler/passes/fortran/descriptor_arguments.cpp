// Takes a GPU kernel with pointers to descriptors that it only reads, and gives one that has their
// words as further parameters. A launch then copies no descriptor, a thread loads none, and loop
// bounds that come from one are known to the host.
#include "compiler/passes/fortran/descriptor_arguments.h"

#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

// CUDA has room for 4 KiB of them.
constexpr size_t kMostParameters = 500;

// The address, the element's size and the type; then the bound, extent and stride of each rank.
uint32_t wordsOfRank(uint32_t rank) { return 3 + 3 * rank; }

// The kernel reads each from a variable, which later passes take apart.
void rebuildDescriptors(llvm::Function& kernel, const abi::KernelInfo& info, unsigned first_word) {
  for (const abi::DescriptorArgument& descriptor : info.descriptors) {
    llvm::IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    llvm::Value* copy = stackSpace(kernel, 8ULL * descriptor.words, llvm::Align(8), "descriptor");
    kernel.getArg(descriptor.parameter)->replaceAllUsesWith(copy);
    for (unsigned word = 0; word < descriptor.words; word++)
      builder.CreateStore(kernel.getArg(first_word++),
                          builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), copy, word));
  }
}

}  // namespace

void passDescriptorsAsArguments(llvm::Module& module, Context& context) {
  // The checker and a debugger should find the descriptor where the program mapped it.
  if (!context.arch().isGpu() || context.options().sanitize || context.options().opt_level == 0)
    return;
  llvm::IRBuilder<> builder(module.getContext());
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    abi::KernelInfo& info = context.info(*kernel);
    std::vector<llvm::Type*> types = kernel->getFunctionType()->params();
    for (llvm::Argument& parameter : kernel->args()) {
      uint32_t rank = 0;
      llvm::Attribute label =
          kernel->getAttributes().getParamAttr(parameter.getArgNo(), kFixedDescriptorRank);
      if (label.getValueAsString().getAsInteger(10, rank) ||
          types.size() + wordsOfRank(rank) > kMostParameters)
        continue;
      info.descriptors.push_back({parameter.getArgNo(), wordsOfRank(rank)});
      types.push_back(builder.getPtrTy());
      types.insert(types.end(), wordsOfRank(rank) - 1, builder.getInt64Ty());
    }
    if (info.descriptors.empty()) continue;
    auto* wider = llvm::FunctionType::get(kernel->getReturnType(), types, false);
    rebuildDescriptors(*withType(*kernel, wider, 0), info, info.parameters);
    info.parameters = types.size();
  }
}

}  // namespace ferry::passes
