#include "compiler/passes/checker/tasks.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/checker/constructs.h"

namespace ferry::passes::checker {
namespace {

using namespace abi::check;

enum AllocationOperand : unsigned { kFlags = 2, kEntry = 5 };
enum SubmissionOperand : unsigned { kDependenceCount = 3, kDependenceList };
enum LoopOperand : unsigned { kIf = 3, kNoGroup = 7, kPartition };
enum WaitOperand : unsigned { kAwaitedCount = 2, kAwaitedList };
constexpr unsigned kEntryTask = 1;
constexpr uint64_t kTied = 1;

bool isTaskloop(const llvm::CallBase& call) {
  return calleeName(call).starts_with("__kmpc_taskloop");
}

bool submits(const llvm::CallBase& call) {
  llvm::StringRef name = calleeName(call);
  return isTaskloop(call) || name == "__kmpc_omp_task" || name == "__kmpc_omp_task_with_deps" ||
         name == "__kmpc_omp_task_begin_if0";
}

// An untied task also submits itself again, which starts no new one.
std::vector<llvm::CallBase*> submissionsOf(llvm::CallBase& allocation) {
  std::vector<llvm::CallBase*> found;
  for (llvm::User* user : allocation.users())
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(user); call && submits(*call))
      found.push_back(call);
  return found;
}

// The tasks of one thread share its copy of a reduction, and whatever they pick by its number.
bool usesDataOfThread(llvm::Function& entry) {
  return llvm::any_of(reachableFrom(entry), [](const llvm::Function* function) {
    llvm::StringRef name = function->getName().rtrim('_');
    return name == "omp_get_thread_num" || name == "omp_get_ancestor_thread_num" ||
           name == "__kmpc_task_reduction_get_th_data";
  });
}

bool isUntied(const llvm::CallBase& allocation) {
  const auto* flags = llvm::dyn_cast<llvm::ConstantInt>(allocation.getArgOperand(kFlags));
  return flags && !(flags->getZExtValue() & kTied);
}

void announceSpawn(llvm::CallBase& allocation, llvm::CallBase& call, DeviceHooks& hooks) {
  BuilderAt builder(&call);
  llvm::Value* flags = builder.CreateAnd(allocation.getArgOperand(kFlags), kTaskIsFinal);
  auto add = [&](llvm::Value* condition, uint64_t flag) {
    flags = builder.CreateOr(
        flags, builder.CreateSelect(condition, builder.getInt32(flag), builder.getInt32(0)));
  };
  if (calleeName(call).ends_with("_if0")) flags = builder.CreateOr(flags, kTaskRunsAtOnce);
  bool own_group = false;
  if (isTaskloop(call)) {
    flags = builder.CreateOr(flags, kTaskIsLoop);
    add(builder.CreateIsNull(call.getArgOperand(kIf)), kTaskRunsAtOnce);
    add(builder.CreateIsNotNull(call.getArgOperand(kPartition)), kTaskHasGrain);
    const auto* no_group = llvm::dyn_cast<llvm::Constant>(call.getArgOperand(kNoGroup));
    own_group = !no_group || no_group->isNullValue();
  }
  if (own_group) hooks.step(&call, Step::TaskgroupBegins);
  hooks.step(&call, Step::Spawn, &allocation, flags);
  if (calleeName(call).ends_with("_with_deps"))
    hooks.step(&call, Step::Depends, call.getArgOperand(kDependenceList),
               call.getArgOperand(kDependenceCount));
  if (own_group) hooks.step(after(call), Step::TaskgroupEnded);
}

// Clang's entry calls a function that holds the loop, whose counter is the first of its name.
void announceIterations(llvm::Function& entry, DeviceHooks& hooks) {
  for (llvm::CallBase* call : callsIn(entry)) {
    llvm::Function* body = call->getCalledFunction();
    if (!body || body->isDeclaration()) continue;
    for (llvm::Instruction& instruction : llvm::instructions(*body))
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
          store && store->getPointerOperand()->stripPointerCasts()->getName() == ".omp.iv")
        hooks.step(store->getNextNode(), Step::TaskIteration, store->getValueOperand());
  }
}

void announceEntry(llvm::CallBase& allocation, bool checked, DeviceHooks& hooks) {
  llvm::Function& entry = *taskEntryOf(allocation);
  std::vector<llvm::CallBase*> submissions = submissionsOf(allocation);
  bool is_loop = llvm::any_of(submissions, [](auto* call) { return isTaskloop(*call); });
  checked &= !submissions.empty() && !(is_loop && isUntied(allocation));
  if (is_loop && checked) announceIterations(entry, hooks);
  llvm::Instruction* start = startOf(entry);
  if (!submissions.empty()) hooks.step(start, Step::TaskBegins, entry.getArg(kEntryTask));
  if (!checked) hooks.step(start, Step::Suspend);
  for (llvm::Instruction* exit : exitsOf(entry))
    hooks.step(exit, submissions.empty() ? Step::Resume : Step::TaskEnds);
}

void announceWait(llvm::CallBase& call, DeviceHooks& hooks) {
  llvm::StringRef name = calleeName(call);
  if (name == "__kmpc_taskgroup") hooks.step(&call, Step::TaskgroupBegins);
  if (name == "__kmpc_end_taskgroup") hooks.step(after(call), Step::TaskgroupEnded);
  if (name == "__kmpc_omp_taskwait") hooks.step(after(call), Step::WaitedForChildren);
  if (name == "__kmpc_omp_wait_deps" || name == "__kmpc_omp_taskwait_deps_51")
    hooks.step(after(call), Step::WaitedForDependences, call.getArgOperand(kAwaitedList),
               call.getArgOperand(kAwaitedCount));
}

}  // namespace

llvm::Function* taskEntryOf(const llvm::CallBase& call) {
  if (calleeName(call) != "__kmpc_omp_task_alloc") return nullptr;
  auto* entry = llvm::dyn_cast<llvm::Function>(call.getArgOperand(kEntry)->stripPointerCasts());
  return entry && !entry->isDeclaration() ? entry : nullptr;
}

void announceTasks(DeviceHooks& hooks) {
  // An event orders tasks in a way that the checker does not follow.
  bool has_events = hooks.module().getFunction("__kmpc_task_allow_completion_event") != nullptr;
  Functions entries;
  for (llvm::Function& function : hooks.module()) {
    for (llvm::CallBase* call : callsIn(function)) {
      announceWait(*call, hooks);
      llvm::Function* entry = taskEntryOf(*call);
      if (!entry) continue;
      if (entries.insert(entry))
        announceEntry(*call, !has_events && !usesDataOfThread(*entry), hooks);
      for (llvm::CallBase* submission : submissionsOf(*call))
        announceSpawn(*call, *submission, hooks);
    }
  }
}

}  // namespace ferry::passes::checker
