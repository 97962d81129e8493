#include "compiler/passes/gpu/flatten.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/execution.h"

namespace ferry::passes {
namespace {

// Flang declares some temporaries where it uses them, which hides them from LLVM's passes.
void hoistVariables(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable && llvm::isa<llvm::Constant>(variable->getArraySize()))
      variable->moveBefore(function.getEntryBlock().begin());
  }
}

}  // namespace

bool isOutlined(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  return name.starts_with("__omp_offloading_") || name.contains("_omp_outlined") ||
         name.contains("..omp_par");
}

llvm::Function* copyOf(llvm::Function& kernel) {
  llvm::ValueToValueMapTy values;
  return llvm::CloneFunction(&kernel, values);
}

bool inlineCall(llvm::CallInst& call) {
  llvm::Function* callee = call.getCalledFunction();
  if (!callee) return false;
  if (isOutlined(*callee)) hoistVariables(*callee);
  llvm::InlineFunctionInfo inlining;
  return llvm::InlineFunction(call, inlining, /*MergeAttributes=*/true).isSuccess();
}

void inlineOutlined(llvm::Function& kernel, const FunctionSet& also) {
  hoistVariables(kernel);
  for (bool changed = true; changed;) {
    std::vector<llvm::CallInst*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
      if (callee && !callee->isDeclaration() && (isOutlined(*callee) || also.contains(callee)))
        calls.push_back(call);
    }
    changed = llvm::count_if(calls, [](llvm::CallInst* call) { return inlineCall(*call); }) != 0;
  }
}

bool inlineShortCalls(llvm::Function& kernel) {
  constexpr unsigned kLongestCallee = 60, kMostCalls = 40;
  auto next = [&]() -> llvm::CallInst* {
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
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

// The body takes the addresses of two thread numbers, which the runtime does not use, and then one
// word for each element of the argument array.
void inlineParallelRegion(llvm::CallInst& parallel, llvm::Value* threads) {
  llvm::Function& kernel = *parallel.getFunction();
  auto& body = *llvm::cast<llvm::Function>(parallel.getArgOperand(kParallelBody));
  llvm::IRBuilder<> builder(&parallel);
  llvm::CallInst* begin = callRuntime(builder, kBeginRegion, builder.getPtrTy(), threads);
  llvm::Value* zero = stackSpace(kernel, sizeof(int32_t), llvm::Align(4), "thread");
  builder.CreateStore(builder.getInt32(0), zero);
  std::vector<llvm::Value*> arguments;
  for (llvm::Argument& parameter : body.args()) {
    if (parameter.getArgNo() < 2) {
      arguments.push_back(builder.CreateAddrSpaceCast(zero, parameter.getType()));
      continue;
    }
    llvm::Value* word = builder.CreateConstGEP1_64(
        builder.getPtrTy(), parallel.getArgOperand(kParallelArguments), parameter.getArgNo() - 2);
    arguments.push_back(builder.CreateLoad(parameter.getType(), word));
  }
  builder.SetCurrentDebugLocation(begin->getDebugLoc());
  llvm::CallInst* call = builder.CreateCall(&body, arguments);
  call->setCallingConv(body.getCallingConv());
  begin->setConvergent();
  callRuntime(builder, kEndRegion, builder.getVoidTy(), begin)->setConvergent();
  parallel.eraseFromParent();
  inlineCall(*call);
}

llvm::DenseSet<llvm::Instruction*> parallelCode(llvm::Function& kernel) {
  llvm::DenseSet<llvm::Instruction*> inside;
  std::vector<llvm::Instruction*> pending;
  for (llvm::CallInst* begin : callsIn(kernel, kBeginRegion))
    pending.push_back(begin->getNextNode());
  while (!pending.empty()) {
    llvm::Instruction* instruction = pending.back();
    pending.pop_back();
    if (externalCallee(*instruction) == kEndRegion || !inside.insert(instruction).second) continue;
    if (!instruction->isTerminator())
      pending.push_back(instruction->getNextNode());
    else
      for (llvm::BasicBlock* next : llvm::successors(instruction))
        pending.push_back(&next->front());
  }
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
