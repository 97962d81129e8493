#include "compiler/passes/gpu/memory/localize_variables.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/ReplaceConstant.h>

#include "abi/execution.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {
namespace {

llvm::Value* spaceFor(llvm::CallInst& allocation) {
  llvm::Value* bytes = allocation.getArgOperand(0);
  llvm::Align alignment = allocation.getRetAlign().value_or(llvm::Align(16));
  if (auto* constant = llvm::dyn_cast<llvm::ConstantInt>(bytes))
    return stackSpace(*allocation.getFunction(), constant->getZExtValue(), alignment,
                      allocation.getName());
  llvm::IRBuilder<> builder(&allocation);
  return callRuntime(builder, "__ferry_allocate_variable", builder.getPtrTy(),
                     {bytes, builder.getInt64(alignment.value())});
}

void localizeSharedAllocations(llvm::Module& module) {
  for (llvm::CallInst* release : runtimeCalls(module, "__kmpc_free_shared")) {
    llvm::IRBuilder<> builder(release);
    if (!llvm::isa<llvm::ConstantInt>(release->getArgOperand(1)))
      callRuntime(builder, "__ferry_free_variable", builder.getVoidTy(), release->getArgOperand(0));
    release->eraseFromParent();
  }
  for (llvm::CallInst* allocation : runtimeCalls(module, "__kmpc_alloc_shared")) {
    allocation->replaceAllUsesWith(spaceFor(*allocation));
    allocation->eraseFromParent();
  }
}

// Clang makes a global of a local variable whose allocator is omp_const_mem_alloc, which cannot
// then be initialised, or omp_large_cap_mem_alloc or omp_cgroup_mem_alloc, which all teams then
// share.
bool standsForLocal(const llvm::GlobalVariable& variable) {
  return variable.hasLocalLinkage() && llvm::isa<llvm::PoisonValue>(variable.getInitializer()) &&
         variable.getAddressSpace() != kSharedAddressSpace;
}

void localizeGlobal(llvm::GlobalVariable& variable) {
  llvm::convertUsersOfConstantsToInstructions(&variable);
  llvm::DenseMap<llvm::Function*, llvm::Value*> homes;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    llvm::Value*& home = homes[user->getFunction()];
    if (!home)
      home = stackSpace(*user->getFunction(),
                        user->getDataLayout().getTypeAllocSize(variable.getValueType()),
                        variable.getAlign().valueOrOne(), variable.getName());
    if (home->getType() == variable.getType())
      use.set(home);
    else
      replaceAndErase(llvm::cast<llvm::AddrSpaceCastInst>(*user), home);
  }
}

bool startsTaskLoop(const llvm::CallInst& allocation) {
  return llvm::any_of(allocation.users(), [](const llvm::User* user) {
    return externalCallee(llvm::cast<llvm::Instruction>(*user)).starts_with("__kmpc_taskloop");
  });
}

// device/openmp/tasks.cpp has the layout.
void localizeTask(llvm::CallInst& allocation, Context& context) {
  enum Operand : unsigned { kFlags = 2, kTaskBytes, kSharedBytes, kRoutine };
  auto* task_bytes = llvm::dyn_cast<llvm::ConstantInt>(allocation.getArgOperand(kTaskBytes));
  auto* shared_bytes = llvm::dyn_cast<llvm::ConstantInt>(allocation.getArgOperand(kSharedBytes));
  if (!task_bytes || !shared_bytes)
    return context.error(locationOf(allocation),
                         "a task on a GPU cannot have private variables whose size is known only "
                         "at run time; make them shared, or give them a constant size");
  llvm::Align alignment(abi::kTaskAlignment);
  uint64_t shared_offset = abi::kTaskHeaderBytes + alignTo(task_bytes->getZExtValue(), alignment);
  uint64_t bytes = shared_offset + alignTo(shared_bytes->getZExtValue(), alignment);
  llvm::Value* space = stackSpace(
      *allocation.getFunction(), startsTaskLoop(allocation) ? 2 * bytes : bytes, alignment, "task");
  llvm::IRBuilder<> builder(&allocation);
  allocation.replaceAllUsesWith(
      callRuntime(builder, "__ferry_create_task", builder.getPtrTy(),
                  {space, builder.getInt64(bytes), builder.getInt64(shared_offset),
                   allocation.getArgOperand(kFlags), allocation.getArgOperand(kRoutine)}));
  allocation.eraseFromParent();
}

}  // namespace

void localizeVariables(llvm::Module& module, Context& context) {
  localizeSharedAllocations(module);
  for (llvm::GlobalVariable& variable : module.globals())
    if (standsForLocal(variable)) localizeGlobal(variable);
  for (llvm::CallInst* allocation : runtimeCalls(module, "__kmpc_omp_task_alloc"))
    localizeTask(*allocation, context);
}

}  // namespace ferry::passes
