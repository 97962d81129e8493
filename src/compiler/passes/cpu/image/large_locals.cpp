// Takes functions with stack variables that are, or may be, larger than 512 KiB, and gives them
// blocks of the heap instead. A private copy of an array may be far larger than any thread's stack.
#include "compiler/passes/cpu/image/large_locals.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/common/control_flow.h"
#include "compiler/passes/common/locals.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/fortran/reduction_copies.h"

namespace ferry::passes::cpu {
namespace {

constexpr uint64_t kMostStackBytes = 512 << 10;

bool mayBeLarge(const llvm::AllocaInst& local) {
  std::optional<llvm::TypeSize> size = local.getAllocationSize(local.getDataLayout());
  return !size || size->getFixedValue() > kMostStackBytes;
}

// Frees what `block` holds, and puts a new block there unless `bytes` is 0.
llvm::Value* allocate(llvm::IRBuilder<>& builder, llvm::Value* block, llvm::Value* bytes,
                      llvm::Align alignment) {
  return callRuntime(builder, "__ferry_large_local", builder.getPtrTy(),
                     {block, bytes, builder.getInt64(alignment.value())});
}

// Returns the variable that holds the block on the heap, if one was taken.
llvm::Value* moveToHeap(llvm::AllocaInst& local) {
  for (llvm::User* user : llvm::make_early_inc_range(local.users()))
    if (auto* marker = llvm::cast<llvm::Instruction>(user); marker->isLifetimeStartOrEnd())
      marker->eraseFromParent();
  llvm::AllocaInst* block = createLocal(*local.getFunction(), local.getType(), "large");
  llvm::IRBuilder<> builder(block->getNextNode());
  builder.CreateStore(llvm::Constant::getNullValue(local.getType()), block);

  builder.SetInsertPoint(local.getNextNode());
  llvm::Value* bytes = emitBytes(builder, local);
  llvm::Value* large = builder.CreateICmpUGT(bytes, builder.getInt64(kMostStackBytes));
  llvm::Value* none = builder.getInt64(0);
  llvm::Value* heap =
      allocate(builder, block, builder.CreateSelect(large, bytes, none), local.getAlign());
  if (!llvm::isa<llvm::Constant>(large)) {
    llvm::AllocaInst* stack =
        builder.CreateAlloca(builder.getInt8Ty(), builder.CreateSelect(large, none, bytes));
    stack->setAlignment(local.getAlign());
    heap = builder.CreateSelect(large, heap, stack);
  }
  replaceAndErase(local, heap);
  return block;
}

}  // namespace

// A variable that is made again and again stays where it is: several of it may be alive at once,
// and a call each time would show. Neither holds for a copy that Flang took from the heap.
void moveLargeLocalsToHeap(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) {
    std::vector<llvm::AllocaInst*> locals = instructionsIn<llvm::AllocaInst>(function);
    std::erase_if(locals, [](llvm::AllocaInst* local) { return !mayBeLarge(*local); });
    if (locals.empty()) continue;
    llvm::DominatorTree dominators(function);
    llvm::LoopInfo loops(dominators);
    for (llvm::AllocaInst* local : locals) {
      if (loops.getLoopFor(local->getParent()) && !isVariableReductionCopy(*local)) continue;
      llvm::Value* block = moveToHeap(*local);
      for (llvm::Instruction* exit : exitsOf(function)) {
        llvm::IRBuilder<> builder(exit);
        allocate(builder, block, builder.getInt64(0), llvm::Align());
      }
    }
  }
}

}  // namespace ferry::passes::cpu
