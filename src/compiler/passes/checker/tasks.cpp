#include "compiler/passes/checker/tasks.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/checker/constructs.h"
#include "compiler/passes/common/editing.h"
#include "compiler/passes/openmp/tasks.h"

namespace ferry::passes::checker {
namespace {

using namespace abi::check;

// The tasks of one thread share its copy of a reduction, and whatever they pick by its number.
bool usesDataOfThread(llvm::Function& entry) {
  return llvm::any_of(reachableFrom(entry), [](const llvm::Function* function) {
    llvm::StringRef name = function->getName().rtrim('_');
    return name == "omp_get_thread_num" || name == "omp_get_ancestor_thread_num" ||
           openmp::entryNamed(name) == Entry::TaskReductionCopy;
  });
}

void announceSpawn(openmp::Task task, openmp::TaskSpawn spawn, DeviceHooks& hooks) {
  llvm::CallInst& call = spawn.call();
  BuilderAt builder(&call);
  llvm::Value* flags = builder.CreateAnd(task.flags(), kTaskIsFinal);
  auto add = [&](llvm::Value* condition, uint64_t flag) {
    flags = builder.CreateOr(
        flags, builder.CreateSelect(condition, builder.getInt32(flag), builder.getInt32(0)));
  };
  if (spawn.entry() == Entry::SpawnUndeferred) flags = builder.CreateOr(flags, kTaskRunsAtOnce);
  bool own_group = false;
  if (spawn.isLoop()) {
    flags = builder.CreateOr(flags, kTaskIsLoop);
    add(builder.CreateIsNull(spawn.condition()), kTaskRunsAtOnce);
    add(builder.CreateIsNotNull(spawn.hasGrain()), kTaskHasGrain);
    const auto* no_group = llvm::dyn_cast<llvm::Constant>(spawn.noGroup());
    own_group = !no_group || no_group->isNullValue();
  }
  if (own_group) hooks.step(&call, Step::TaskgroupBegins);
  hooks.step(&call, Step::Spawn, &task.call(), flags);
  if (auto depends = openmp::Dependences::of(call))
    hooks.step(&call, Step::Depends, depends->list(), depends->count());
  if (own_group) hooks.step(after(call), Step::TaskgroupEnded);
}

// Clang's entry calls a function that holds the loop, whose counter is the first of its name.
void announceIterations(llvm::Function& entry, DeviceHooks& hooks) {
  for (llvm::CallBase* call : callsIn(entry)) {
    llvm::Function* body = call->getCalledFunction();
    if (!body || body->isDeclaration()) continue;
    for (llvm::StoreInst* store : instructionsIn<llvm::StoreInst>(*body))
      if (store->getPointerOperand()->stripPointerCasts()->getName() == ".omp.iv")
        hooks.step(store->getNextNode(), Step::TaskIteration, store->getValueOperand());
  }
}

void announceEntry(openmp::Task task, bool checked, DeviceHooks& hooks) {
  llvm::Function& entry = *task.body();
  bool spawned = !task.spawns().empty();
  checked &= spawned && !(task.isLoop() && task.isUntied());
  if (task.isLoop() && checked) announceIterations(entry, hooks);
  llvm::Instruction* start = gatherLocals(entry);
  if (spawned) hooks.step(start, Step::TaskBegins, entry.getArg(1));
  if (!checked) hooks.step(start, Step::Suspend);
  for (llvm::Instruction* exit : exitsOf(entry))
    hooks.step(exit, spawned ? Step::TaskEnds : Step::Resume);
}

void announceWait(llvm::CallBase& call, DeviceHooks& hooks) {
  Entry entry = openmp::entryOf(call);
  if (entry == Entry::Taskgroup) hooks.step(&call, Step::TaskgroupBegins);
  if (entry == Entry::EndTaskgroup) hooks.step(after(call), Step::TaskgroupEnded);
  if (entry == Entry::Taskwait) hooks.step(after(call), Step::WaitedForChildren);
  if (entry != Entry::TaskwaitFor) return;
  openmp::Dependences awaited(call);
  hooks.step(after(call), Step::WaitedForDependences, awaited.list(), awaited.count());
}

}  // namespace

void passTasksToBodies(llvm::Module& module) {
  for (llvm::CallInst* allocation : openmp::callsOf(module, Entry::NewTask)) {
    llvm::Function* body = openmp::Task(*allocation).body();
    if (body->arg_size() > 1) continue;
    llvm::Type* parameters[] = {body->getArg(0)->getType(), allocation->getType()};
    body = withType(*body, llvm::FunctionType::get(body->getReturnType(), parameters, false), 0);
    // That of an undeferred task.
    for (llvm::CallBase* call : callsIn(*allocation->getFunction())) {
      if (call->getCalledOperand() != body) continue;
      BuilderAt builder(call);
      replaceAndErase(*call, builder.CreateCall(body, {call->getArgOperand(0), allocation}));
    }
  }
}

void announceTasks(DeviceHooks& hooks) {
  // An event orders tasks in a way that the checker does not follow.
  bool has_events = !openmp::callsOf(hooks.module(), Entry::TaskEvent).empty();
  Functions entries;
  for (llvm::Function& function : hooks.module()) {
    for (llvm::CallBase* call : callsIn(function)) {
      announceWait(*call, hooks);
      if (!openmp::calls(*call, Entry::NewTask)) continue;
      openmp::Task task(*call);
      if (entries.insert(task.body()))
        announceEntry(task, !has_events && !usesDataOfThread(*task.body()), hooks);
      for (openmp::TaskSpawn spawn : task.spawns()) announceSpawn(task, spawn, hooks);
    }
  }
}

}  // namespace ferry::passes::checker
