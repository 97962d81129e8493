// Takes optimised kernels that have stack variables, and gives each atomic that might meet one a
// test and a plain path for that case. NVIDIA's atomic instructions fault on a thread's own stack.
#include "compiler/passes/gpu/memory/guard_stack_atomics.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <vector>

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

bool hasStackVariables(llvm::Function* function) {
  return llvm::any_of(llvm::instructions(*function), llvm::IsaPred<llvm::AllocaInst>);
}

bool mayBeOnStack(const llvm::Value& pointer) {
  if (pointer.getType()->getPointerAddressSpace() != 0) return false;
  const llvm::Value* object = llvm::getUnderlyingObject(&pointer, /*MaxLookup=*/0);
  if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(object))
    return !parameter->getParent()->hasKernelCallingConv();
  return !llvm::isa<llvm::GlobalValue>(object);
}

void guard(llvm::Instruction& atomic) {
  llvm::IRBuilder<> builder(&atomic);
  llvm::Value* on_stack =
      builder.CreateIntrinsic(llvm::Intrinsic::nvvm_isspacep_local, {atomic.getOperand(0)});
  llvm::Instruction* plain_end = nullptr;
  llvm::Instruction* atomic_end = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(on_stack, atomic.getIterator(), &plain_end, &atomic_end);
  builder.SetInsertPoint(&atomic);
  llvm::PHINode* result = builder.CreatePHI(atomic.getType(), 2);
  atomic.replaceAllUsesWith(result);
  atomic.moveBefore(atomic_end->getIterator());
  llvm::Instruction* plain = atomic.clone();
  plain->insertBefore(plain_end->getIterator());
  result->addIncoming(&atomic, atomic.getParent());
  result->addIncoming(plain, plain->getParent());
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(plain))
    llvm::lowerAtomicRMWInst(update);
  else
    llvm::lowerAtomicCmpXchgInst(llvm::cast<llvm::AtomicCmpXchgInst>(plain));
}

}  // namespace

void guardStackAtomics(llvm::Module& module, Context& context) {
  if (context.arch().isa != abi::Isa::Nvptx) return;
  CallGraph graph(module);
  FunctionSet exposed;
  for (llvm::Function* kernel : context.kernelFunctions(module))
    if (FunctionSet tree = graph.reachable({kernel}, {}); llvm::any_of(tree, hasStackVariables))
      exposed.set_union(tree);
  std::vector<llvm::Instruction*> atomics;
  for (llvm::Function* function : exposed)
    for (llvm::Instruction& instruction : llvm::instructions(*function))
      if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) &&
          mayBeOnStack(*instruction.getOperand(0)))
        atomics.push_back(&instruction);
  for (llvm::Instruction* atomic : atomics) guard(*atomic);
}

}  // namespace ferry::passes
