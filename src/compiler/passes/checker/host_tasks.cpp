#include "compiler/passes/checker/host_tasks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace ferry::passes::checker {
namespace {

// Every entry point of libomp starts with a source place and a thread number.
enum AllocationOperand : unsigned { kTaskBytes = 3, kSharedBytes, kEntry };
enum SpawnOperand : unsigned { kTask = 2, kSpawnCount, kSpawnList };
enum WaitOperand : unsigned { kWaitCount = 2, kWaitList };
constexpr unsigned kRegion = 2;

bool allocatesTask(llvm::StringRef name) {
  return name == "__kmpc_omp_task_alloc" || name == "__kmpc_omp_target_task_alloc";
}

bool reducesOverTasks(llvm::Function& function) {
  return llvm::any_of(callsIn(function), [](const llvm::CallBase* call) {
    return calleeName(*call).starts_with("__kmpc_taskred_");
  });
}

void announceSpawn(llvm::CallBase& spawn, Hooks& hooks) {
  // An untied task also puts itself back in the queue.
  auto* allocation = llvm::dyn_cast<llvm::CallBase>(spawn.getArgOperand(kTask));
  if (!allocation || !allocatesTask(calleeName(*allocation))) return;
  // The tasks of a reduction all update one variable, as far as the code shows.
  if (reducesOverTasks(*spawn.getFunction())) return;
  BuilderAt builder(&spawn);
  bool depends = spawn.arg_size() > kSpawnList;
  // libomp puts the shared variables' block after the task, at the next word.
  llvm::Value* bytes = builder.CreateAdd(builder.CreateAdd(allocation->getArgOperand(kTaskBytes),
                                                           allocation->getArgOperand(kSharedBytes)),
                                         builder.getInt64(sizeof(void*)));
  hooks.call(builder, "spawn",
             {allocation, bytes, builder.getInt32(calleeName(*allocation).contains("target")),
              depends ? spawn.getArgOperand(kSpawnList)
                      : llvm::ConstantPointerNull::get(builder.getPtrTy()),
              depends ? spawn.getArgOperand(kSpawnCount) : builder.getInt32(0)});
}

void bracket(llvm::Function& body, bool is_task, Hooks& hooks) {
  BuilderAt entry(startOf(body));
  llvm::Value* task = llvm::ConstantPointerNull::get(entry.getPtrTy());
  if (is_task && body.arg_size() > 1) task = body.getArg(1);
  hooks.call(entry, "task_begins",
             {task, entry.CreateIntrinsic(llvm::Intrinsic::addressofreturnaddress,
                                          {entry.getPtrTy()}, {})});
  for (llvm::Instruction* exit : exitsOf(body)) {
    BuilderAt builder(exit);
    hooks.call(builder, "task_ends", {});
  }
}

}  // namespace

void announceTasks(llvm::Module& module, Hooks& hooks) {
  llvm::SetVector<std::pair<llvm::Value*, int>> bodies;
  for (llvm::Function& function : module)
    for (llvm::CallBase* call : callsIn(function)) {
      llvm::StringRef name = calleeName(*call);
      if (!name.starts_with("__kmpc_") && !name.starts_with("__tgt_interop_")) continue;
      BuilderAt builder(call);
      if (allocatesTask(name))
        bodies.insert({call->getArgOperand(kEntry), true});
      else if (name.starts_with("__kmpc_fork_"))
        bodies.insert({call->getArgOperand(kRegion), false});
      else if (name == "__kmpc_omp_task" || name == "__kmpc_omp_task_with_deps")
        announceSpawn(*call, hooks);
      else if (name == "__kmpc_omp_wait_deps" || name == "__kmpc_omp_taskwait_deps_51")
        hooks.call(builder, "wait_for",
                   {call->getArgOperand(kWaitList), call->getArgOperand(kWaitCount)});
      else if (name == "__kmpc_omp_taskwait" || name == "__kmpc_end_taskgroup" ||
               name.ends_with("_barrier") || name == "__kmpc_copyprivate" ||
               name.starts_with("__tgt_interop_"))
        hooks.call(builder, "wait_for_all", {});
    }
  for (auto [body, is_task] : bodies)
    if (auto* function = llvm::dyn_cast<llvm::Function>(body);
        function && !function->isDeclaration())
      bracket(*function, is_task != 0, hooks);
}

}  // namespace ferry::passes::checker
