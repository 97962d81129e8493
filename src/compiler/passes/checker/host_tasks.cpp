#include "compiler/passes/checker/host_tasks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/common/editing.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/synchronization.h"
#include "compiler/passes/openmp/tasks.h"

namespace ferry::passes::checker {
namespace {

// The task of a Fortran data directive gets its dependences from calls before it. Returns them as a
// list of libomp's.
llvm::Value* emitList(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::CallBase*> announced) {
  if (announced.empty()) return llvm::ConstantPointerNull::get(builder.getPtrTy());
  auto* entry =
      llvm::StructType::get(builder.getPtrTy(), builder.getInt64Ty(), builder.getInt8Ty());
  llvm::Value* list = createLocal(*builder.GetInsertBlock()->getParent(),
                                  llvm::ArrayType::get(entry, announced.size()), "dependences");
  for (auto [index, call] : llvm::enumerate(announced)) {
    llvm::Value* fields[] = {call->getArgOperand(0), builder.getInt64(1),
                             builder.CreateTrunc(call->getArgOperand(1), builder.getInt8Ty())};
    for (auto [field, value] : llvm::enumerate(fields))
      builder.CreateStore(value, builder.CreateConstGEP2_32(entry, list, index, field));
  }
  return list;
}

void announceSpawn(openmp::TaskSpawn spawn, llvm::ArrayRef<llvm::CallBase*> announced,
                   Hooks& hooks) {
  auto task = openmp::Task::of(*spawn.task());
  // The tasks of a reduction all update one variable, as far as the code shows.
  if (!task || !openmp::callsOf(*spawn->getFunction(), Entry::TaskReduction).empty()) return;
  BuilderAt builder(&spawn.call());
  auto depends = openmp::Dependences::of(spawn.call());
  // libomp puts the shared variables' block after the task, at the next word.
  llvm::Value* bytes = builder.CreateAdd(builder.CreateAdd(task->bytes(), task->sharedBytes()),
                                         builder.getInt64(sizeof(void*)));
  hooks.call(builder, "spawn",
             {&task->call(), bytes, builder.getInt32(task->isTarget()),
              depends ? depends->list() : emitList(builder, announced),
              depends ? depends->count() : builder.getInt32(announced.size())});
}

void bracket(llvm::Function& body, bool is_task, Hooks& hooks) {
  BuilderAt entry(gatherLocals(body));
  llvm::Value* task = llvm::ConstantPointerNull::get(entry.getPtrTy());
  if (is_task && body.arg_size() > 1) task = body.getArg(1);
  // The top of the frame. On Arm, locals may lie above the return address.
  llvm::Intrinsic::ID top = body.getParent()->getTargetTriple().isAArch64()
                                ? llvm::Intrinsic::sponentry
                                : llvm::Intrinsic::addressofreturnaddress;
  hooks.call(entry, "task_begins", {task, entry.CreateIntrinsic(top, {entry.getPtrTy()}, {})});
  for (llvm::Instruction* exit : exitsOf(body)) {
    BuilderAt builder(exit);
    hooks.call(builder, "task_ends", {});
  }
}

}  // namespace

void announceTasks(llvm::Module& module, Hooks& hooks) {
  llvm::SetVector<std::pair<llvm::Function*, int>> bodies;
  std::vector<llvm::CallBase*> announced;
  for (llvm::Function& function : module)
    for (llvm::CallBase* call : callsIn(function)) {
      BuilderAt builder(call);
      if (auto task = openmp::Task::of(*call))
        bodies.insert({task->body(), true});
      else if (auto teams = openmp::Teams::of(*call))
        bodies.insert({&teams->region(), false});
      else if (auto parallel = openmp::Parallel::of(*call))
        bodies.insert({&parallel->region(), false});
      else if (openmp::calls(*call, {Entry::Spawn, Entry::SpawnAfter}))
        announceSpawn(openmp::TaskSpawn(*call), std::exchange(announced, {}), hooks);
      else if (calleeName(*call) == "__ferry_next_task_depends_on")
        announced.push_back(call);
      else if (auto awaited = openmp::Dependences::of(*call))
        hooks.call(builder, "wait_for", {awaited->list(), awaited->count()});
      else if (openmp::calls(*call, {Entry::Taskwait, Entry::EndTaskgroup}) ||
               openmp::Barrier::is(*call) ||
               startsWithAny(calleeName(*call), {"__tgt_interop_", "__ferry_depobj_wait"}))
        hooks.call(builder, "wait_for_all", {});
    }
  for (auto [body, is_task] : bodies)
    if (body && !body->isDeclaration()) bracket(*body, is_task != 0, hooks);
}

}  // namespace ferry::passes::checker
