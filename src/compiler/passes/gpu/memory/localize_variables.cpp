// Takes code that asks the runtime for tasks, and for the local variables that Clang fears another
// thread might see. Gives code that has them on the stack, where most end up in registers.
// share_variables.cpp later moves the few that another thread does see.
#include "compiler/passes/gpu/memory/localize_variables.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/ReplaceConstant.h>

#include "abi/execution.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/tasks.h"

namespace ferry::passes {
namespace {

llvm::Value* spaceFor(llvm::CallInst& allocation, llvm::Value* bytes) {
  llvm::Align alignment = allocation.getRetAlign().value_or(llvm::Align(16));
  if (auto* constant = llvm::dyn_cast<llvm::ConstantInt>(bytes))
    return stackSpace(*allocation.getFunction(), constant->getZExtValue(), alignment,
                      allocation.getName());
  llvm::IRBuilder<> builder(&allocation);
  return callRuntime(builder, "__ferry_allocate_variable", builder.getPtrTy(),
                     {bytes, builder.getInt64(alignment.value())});
}

void localizeSharedAllocations(llvm::Module& module) {
  for (openmp::SharedLocal local : openmp::SharedLocal::in(module)) {
    llvm::IRBuilder<> builder(&local.call());
    if (local.begins())
      local->replaceAllUsesWith(spaceFor(local.call(), local.bytes()));
    else if (!llvm::isa<llvm::ConstantInt>(local.bytes()))
      callRuntime(builder, "__ferry_free_variable", builder.getVoidTy(), local.address());
    local->eraseFromParent();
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

// device/openmp/tasks.cpp has the layout.
void localizeTask(openmp::Task task, Context& context) {
  auto* task_bytes = llvm::dyn_cast<llvm::ConstantInt>(task.bytes());
  auto* shared_bytes = llvm::dyn_cast<llvm::ConstantInt>(task.sharedBytes());
  if (!task_bytes || !shared_bytes)
    return context.error(locationOf(task.call()),
                         "a task on a GPU cannot have private variables whose size is known only "
                         "at run time; make them shared, or give them a constant size");
  llvm::Align alignment(abi::kTaskAlignment);
  uint64_t shared_offset = abi::kTaskHeaderBytes + alignTo(task_bytes->getZExtValue(), alignment);
  uint64_t bytes = shared_offset + alignTo(shared_bytes->getZExtValue(), alignment);
  llvm::Value* space =
      stackSpace(*task->getFunction(), task.isLoop() ? 2 * bytes : bytes, alignment, "task");
  llvm::IRBuilder<> builder(&task.call());
  replaceAndErase(task.call(),
                  callRuntime(builder, "__ferry_create_task", builder.getPtrTy(),
                              {space, builder.getInt64(bytes), builder.getInt64(shared_offset),
                               task.flags(), task.body()}));
}

}  // namespace

void localizeVariables(llvm::Module& module, Context& context) {
  localizeSharedAllocations(module);
  for (llvm::GlobalVariable& variable : module.globals())
    if (standsForLocal(variable)) localizeGlobal(variable);
  for (openmp::Task task : openmp::Task::in(module, Entry::NewTask)) localizeTask(task, context);
}

}  // namespace ferry::passes
