// Ferry schedules target tasks itself, since libomp would finish each before starting the next, on
// threads that spin. The two schedulers are tied together with small tasks in libomp, made only
// where needed:
//
//   A stand-in is a detached task that is complete when a group of target tasks is, so that
//   `taskwait`, `taskgroup` and barriers cover them. A thread's initial task needs none, since all
//   its waits pass through Ferry.
//
//   A gate has a target task's dependences and releases it. Only a task that has given host tasks
//   dependences since its last `taskwait` needs them.
//
//   A signal is a detached task that a host task depends on, and that is complete when the target
//   tasks before that host task are.
#include "runtime/core/tasks/target_tasks.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <utility>
#include <vector>

#include "abi/fortran_items.h"
#include "runtime/core/controls.h"
#include "runtime/core/host_openmp.h"
#include "runtime/core/runtime.h"
#include "runtime/core/tasks/kept_descriptors.h"
#include "runtime/core/tasks/scheduler.h"
#include "support/error.h"

namespace ferry::runtime::tasks {
namespace {

struct Taskgroup {
  TaskHandle children;  // of the initial task
  bool reduces = false;
};

struct ThreadState {
  Parent initial_task = nullptr;         // once it has made a target task
  std::vector<Taskgroup> taskgroups{1};  // the first stands for none
  // The latest stand-in, which more children of the same task may join.
  TaskHandle stand_in;
  Parent stand_in_parent = nullptr;
  uint64_t stand_in_epoch = 0;
};

thread_local constinit ThreadState* thread_state = nullptr;
std::atomic<uint64_t> taskgroup_epoch{0};
std::atomic<int> open_reductions{0};

ThreadState& threadState() {
  if (thread_state) return *thread_state;
  static const pthread_key_t at_thread_exit = [] {
    pthread_key_t key = 0;
    pthread_key_create(&key, [](void*) { delete std::exchange(thread_state, nullptr); });
    // A child process has none of its parent's tasks.
    pthread_atfork(nullptr, nullptr, [] { delete std::exchange(thread_state, nullptr); });
    return key;
  }();
  thread_state = new ThreadState;
  pthread_setspecific(at_thread_exit, thread_state);
  return *thread_state;
}

Parent currentTask(int32_t thread) { return __kmpc_omp_get_target_async_handle_ptr(thread); }

// The tasks that may have unfinished host children with dependences. It errs towards yes, and takes
// no lock, so that programs with only host tasks are not slowed.
class HostParents {
 public:
  void add(Parent parent) {
    Parent seen = slot(parent).load(std::memory_order_relaxed);
    if (seen == parent || seen == this) return;
    if (seen || !slot(parent).compare_exchange_strong(seen, parent)) slot(parent) = this;
  }
  void remove(Parent parent) {
    if (slot(parent).load(std::memory_order_relaxed) == parent)
      slot(parent).compare_exchange_strong(parent, nullptr);
  }
  bool mayContain(Parent parent) {
    Parent seen = slot(parent).load(std::memory_order_relaxed);
    return seen == parent || seen == this;
  }

 private:
  std::atomic<Parent>& slot(Parent parent) {
    return slots_[reinterpret_cast<uintptr_t>(parent) % slots_.size()];
  }

  std::array<std::atomic<Parent>, 1021> slots_{};  // `this` stands for several
};

constinit HostParents host_parents;

int32_t doNothing(int32_t /*thread*/, TaskFrame* /*frame*/) { return 0; }

// In the frame of each of Ferry's target tasks, to tell it from libomp's.
int32_t targetTaskMark(int32_t /*thread*/, TaskFrame* /*frame*/) {
  internalError("libomp was handed a target task");
}

// Returns the event that completes it.
void* startDetachedTask(int32_t thread, std::span<Dependence> dependences) {
  TaskFrame* frame =
      __kmpc_omp_task_alloc(&kOwnIdent, thread, TaskFrame::kTied | TaskFrame::kDetachable,
                            sizeof(TaskFrame), 0, doNothing);
  void* event = __kmpc_task_allow_completion_event(&kOwnIdent, thread, frame);
  FERRY_ORIGINAL(__kmpc_omp_task_with_deps)(&kOwnIdent, thread, frame, std::ssize(dependences),
                                            dependences.data(), 0, nullptr);
  return event;
}

void startGate(int32_t thread, Task& task, std::span<const Dependence> dependences) {
  TaskFrame* gate =
      __kmpc_omp_task_alloc(&kOwnIdent, thread, TaskFrame::kTied | TaskFrame::kHasDestructors,
                            sizeof(TaskFrame), sizeof(Task*), doNothing);
  *static_cast<Task**>(gate->shared) = &task;
  // Unlike the routine, this runs even if the gate is cancelled.
  gate->destructors = [](int32_t /*thread*/, TaskFrame* frame) {
    Scheduler::get().release(**static_cast<Task**>(frame->shared));
    return 0;
  };
  // The gate is gone before the task runs, so it cannot hold a mutex for it.
  std::vector<Dependence> ordered(dependences.begin(), dependences.end());
  for (Dependence& dependence : ordered)
    if (dependence.kind == Dependence::kMutexInOutSet) dependence.kind = Dependence::kInOut;
  FERRY_ORIGINAL(__kmpc_omp_task_with_deps)(&kOwnIdent, thread, gate, std::ssize(ordered),
                                            ordered.data(), 0, nullptr);
}

bool isInitialTask(ThreadState& state, Parent parent) {
  if (!state.initial_task && omp_get_level() == 0 && !omp_in_explicit_task() &&
      omp_get_num_teams() == 1)
    state.initial_task = parent;
  return parent == state.initial_task;
}

Task& createInGroup(int32_t thread, Parent parent) {
  Scheduler& scheduler = Scheduler::get();
  ThreadState& state = threadState();
  if (isInitialTask(state, parent)) {
    TaskHandle& group = state.taskgroups.back().children;
    Task& task = scheduler.create(group);
    if (!task.group) group = scheduler.openGroup(task, nullptr);
    return task;
  }
  uint64_t epoch = taskgroup_epoch.load(std::memory_order_relaxed);
  bool may_join = state.stand_in_parent == parent && state.stand_in_epoch == epoch;
  Task& task = scheduler.create(may_join ? state.stand_in : TaskHandle{});
  if (!task.group) {
    void* event = startDetachedTask(thread, {});
    state.stand_in = scheduler.openGroup(task, event);
    state.stand_in_parent = parent;
    state.stand_in_epoch = epoch;
  }
  return task;
}

void waitForChildrenOfInitialTask(int32_t thread) {
  if (!Scheduler::hasWork() || !thread_state || thread_state->initial_task != currentTask(thread))
    return;
  for (size_t depth = 0; depth < thread_state->taskgroups.size(); depth++)
    Scheduler::get().waitForGroup(thread_state->taskgroups[depth].children);
}

size_t linesFor(size_t bytes) {
  return (bytes + sizeof(Task::CacheLine) - 1) / sizeof(Task::CacheLine);
}

}  // namespace

TaskFrame* createTargetTask(const abi::Ident* ident, int32_t thread, const TaskLayout& layout) {
  // A task that may take part in a reduction needs its team, and one in a final task is not
  // deferred. Only Clang's tasks are tied, and only they reduce through libomp.
  bool from_clang = layout.flags & TaskFrame::kTied;
  bool keeps_descriptors = layout.flags & abi::fortran::kTaskKeepsDescriptors;
  int32_t flags = (layout.flags & ~abi::fortran::kTaskKeepsDescriptors) | TaskFrame::kTied;
  if ((from_clang && open_reductions.load(std::memory_order_relaxed) != 0) || omp_in_final())
    return __kmpc_omp_task_alloc(ident, thread, flags, layout.frame_bytes, layout.shared_bytes,
                                 layout.routine);
  int default_device = defaultDevice();
  if (Runtime::get().hasQueuedDevice()) Scheduler::get().startTasksEagerly();
  Parent parent = currentTask(thread);
  Task& task = createInGroup(thread, parent);
  task.routine = layout.routine;
  task.has_destructors = layout.flags & TaskFrame::kHasDestructors;
  task.default_device = default_device;
  task.parent = parent;

  size_t shared_line = 1 + linesFor(layout.frame_bytes);
  size_t lines = shared_line + linesFor(layout.shared_bytes);
  if (task.memory.size() < lines) task.memory.resize(lines);
  if (keeps_descriptors) takeKeptDescriptors(task);
  task.may_be_deferred = from_clang || keeps_descriptors;
  TaskFrame* frame = task.frame();
  frame->shared = task.memory.data() + shared_line;
  frame->routine = targetTaskMark;
  frame->part = 0;
  Task::ownerOf(frame) = &task;
  return frame;
}

bool isTargetTask(const TaskFrame& frame) { return frame.routine == targetTaskMark; }

void submitTargetTask(int32_t thread, TaskFrame& frame, std::span<const Dependence> dependences) {
  Task& task = *Task::ownerOf(&frame);
  if (!task.may_be_deferred) {
    std::vector<Dependence> awaited(dependences.begin(), dependences.end());
    __kmpc_omp_taskwait_deps_51(&kOwnIdent, thread, std::ssize(awaited), awaited.data(), 0, nullptr,
                                0);
    std::exchange(task.routine, doNothing)(thread, &frame);
  }
  bool gated = !dependences.empty() && host_parents.mayContain(task.parent);
  Scheduler::get().submit(task, dependences, gated);
  if (gated) startGate(thread, task, dependences);
}

std::optional<Dependence> orderHostTask(int32_t thread, std::span<const Dependence> dependences) {
  Parent parent = currentTask(thread);
  host_parents.add(parent);
  if (!Scheduler::hasWork()) return std::nullopt;
  // In a team of one, libomp runs a task as it is created, and miscounts one that it has to defer
  // for a detached task younger than itself.
  if (omp_get_num_threads() == 1) {
    Scheduler::get().waitForPredecessors(parent, dependences);
    return std::nullopt;
  }
  Task* marker = Scheduler::get().watch(parent, dependences);
  if (!marker) return std::nullopt;
  // Addresses that no variable has. libomp remembers each, so they are used again in turn.
  static std::atomic<uint16_t> last_signal{0};
  Dependence signal{(uintptr_t{1} << 63) + 64 * ++last_signal, 1, Dependence::kInOut};
  Dependence written = signal;
  Scheduler::get().fulfilWhenDone(*marker, startDetachedTask(thread, {&written, 1}));
  signal.kind = Dependence::kIn;
  return signal;
}

void beforeTaskwait(int32_t thread) {
  // Host children come first, in case a kernel is waiting for one of them.
  if (Scheduler::hasWork() && !host_parents.mayContain(currentTask(thread)))
    Scheduler::get().help(currentTask(thread));
}

void afterTaskwait(int32_t thread) {
  host_parents.remove(currentTask(thread));
  waitForChildrenOfInitialTask(thread);
}

void afterDependenceWait(int32_t thread, std::span<const Dependence> dependences) {
  if (Scheduler::hasWork()) Scheduler::get().waitForPredecessors(currentTask(thread), dependences);
}

void atBarrier(int32_t thread) { waitForChildrenOfInitialTask(thread); }

void taskgroupBegins() {
  threadState().taskgroups.emplace_back();
  if (Scheduler::hasWork()) taskgroup_epoch++;
}

void taskgroupReduces() {
  ThreadState& state = threadState();
  if (!std::exchange(state.taskgroups.back().reduces, true)) taskReductionBegins();
}

void taskgroupEnded() {
  std::vector<Taskgroup>& taskgroups = threadState().taskgroups;
  if (taskgroups.size() == 1) return;  // an untied task began it on another thread
  Taskgroup ended = taskgroups.back();
  taskgroups.pop_back();
  if (ended.reduces) taskReductionEnded();
  if (ended.children.task) Scheduler::get().waitForGroup(ended.children);
}

void taskReductionBegins() { open_reductions++; }
void taskReductionEnded() { open_reductions--; }

void finishAll() {
  if (Scheduler::hasWork() && !TaskRunner::current()) Scheduler::get().drain();
  TaskRunner::forgetRoutines();
}

}  // namespace ferry::runtime::tasks
