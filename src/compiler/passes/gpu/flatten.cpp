#include "compiler/passes/gpu/flatten.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/execution.h"
#include "compiler/passes/common/control_flow.h"
#include "compiler/passes/common/locals.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {

bool inlineCall(llvm::CallInst& call) {
  llvm::Function* callee = call.getCalledFunction();
  if (!callee) return false;
  // Flang declares some temporaries where it uses them.
  if (openmp::isOutlined(*callee)) hoistLocals(llvm::instructions(*callee));
  llvm::InlineFunctionInfo inlining;
  return llvm::InlineFunction(call, inlining, /*MergeAttributes=*/true).isSuccess();
}

void inlineOutlined(llvm::Function& kernel, const FunctionSet& also) {
  hoistLocals(llvm::instructions(kernel));
  for (bool changed = true; changed;) {
    std::vector<llvm::CallInst*> calls;
    for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(kernel)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee && !callee->isDeclaration() &&
          (openmp::isOutlined(*callee) || also.contains(callee)))
        calls.push_back(call);
    }
    changed = llvm::count_if(calls, [](llvm::CallInst* call) { return inlineCall(*call); }) != 0;
  }
}

bool inlineShortCalls(llvm::Function& kernel) {
  constexpr unsigned kLongestCallee = 60, kMostCalls = 40;
  auto next = [&]() -> llvm::CallInst* {
    for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(kernel)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee && !callee->isDeclaration() && !call->isNoInline() &&
          callee->getInstructionCount() <= kLongestCallee)
        return call;
    }
    return nullptr;
  };
  unsigned count = 0;
  for (llvm::CallInst* call = next(); call && count < kMostCalls && inlineCall(*call);
       call = next())
    count++;
  return count != 0;
}

void inlineParallelRegion(openmp::Parallel parallel, llvm::Value* threads) {
  llvm::Function &kernel = *parallel->getFunction(), &body = parallel.region();
  llvm::IRBuilder<> builder(&parallel.call());
  llvm::CallInst* begin = callRuntime(builder, kBeginRegion, builder.getPtrTy(), threads);
  llvm::Value* zero = stackSpace(kernel, sizeof(int32_t), llvm::Align(4), "thread");
  builder.CreateStore(builder.getInt32(0), zero);
  std::vector<llvm::Value*> arguments;
  for (unsigned number : {0, 1})
    arguments.push_back(builder.CreateAddrSpaceCast(zero, body.getArg(number)->getType()));
  llvm::append_range(arguments, parallel.loadCaptures(builder, parallel.captureArray()));
  builder.SetCurrentDebugLocation(begin->getDebugLoc());
  llvm::CallInst* call = builder.CreateCall(&body, arguments);
  call->setCallingConv(body.getCallingConv());
  begin->setConvergent();
  callRuntime(builder, kEndRegion, builder.getVoidTy(), begin)->setConvergent();
  parallel->eraseFromParent();
  inlineCall(*call);
}

llvm::DenseSet<llvm::Instruction*> parallelCode(llvm::Function& kernel) {
  llvm::DenseSet<llvm::Instruction*> inside;
  auto ends = [](const llvm::Instruction& next) { return externalCallee(next) == kEndRegion; };
  for (llvm::CallInst* begin : callsIn(kernel, kBeginRegion))
    inside.insert_range(instructionsFrom(*begin->getNextNode(), ends));
  for (llvm::CallInst* end : callsIn(kernel, kEndRegion)) inside.erase(end);
  return inside;
}

void lowerRegionMarkers(llvm::Function& kernel) {
  for (llvm::CallInst* end : callsIn(kernel, kEndRegion)) {
    llvm::IRBuilder<> builder(end);
    callRuntime(builder, "__ferry_set_region", builder.getVoidTy(), end->getArgOperand(0));
    end->eraseFromParent();
  }
  for (llvm::CallInst* begin : callsIn(kernel, kBeginRegion)) {
    llvm::IRBuilder<> builder(begin);
    llvm::Value* region = stackSpace(kernel, abi::kRegionBytes, llvm::Align(8), "region");
    llvm::Value* outer = callRuntime(builder, "__ferry_current_region", builder.getPtrTy());
    callRuntime(builder, "__ferry_describe_block_region", builder.getVoidTy(),
                {region, outer, begin->getArgOperand(0)});
    callRuntime(builder, "__ferry_set_region", builder.getVoidTy(), region);
    replaceAndErase(*begin, outer);
  }
}

}  // namespace ferry::passes
