// A worker has a mailbox that goes round Free -> Claimed -> Offered -> Running -> Done -> Free.
// The worker makes the two steps out of Offered and Running, and its employer the others. The
// employer may also take an offer back, which is what keeps a slow wake-up off a short loop's path.
#include "runtime/backends/cpu/thread_pool.h"

#include <pthread.h>

#include <atomic>
#include <cstring>
#include <memory>
#include <utility>

#include <sys/mman.h>
#include "runtime/backends/cpu/crash.h"
#include "runtime/backends/cpu/fatal.h"
#include "runtime/backends/cpu/machine.h"
#include "runtime/backends/cpu/waiting.h"
#include "support/text.h"

namespace ferry::backends::cpu {
namespace {

enum State : uint32_t { kFree, kClaimed, kOffered, kRunning, kDone };

// Never destroyed: a program may end while its workers sleep.
struct alignas(128) Worker {
  Watched state;
  const Work* work = nullptr;
  const abi::KernelInfo* kernel = nullptr;
  uint32_t index = 0;
  Worker* colleague = nullptr;  // the next one that the same employer claimed
  std::atomic<Worker*> next = nullptr;
};

std::atomic<Worker*> first_worker;

void* serve(void* self) {
  auto& worker = *static_cast<Worker*>(self);
  for (;;) {
    worker.state.waitUntil([&] { return worker.state.load() == kOffered; });
    if (!worker.state.replaceQuietly(kOffered, kRunning)) continue;
    InKernel in_kernel(worker.kernel, true);
    (*worker.work)(worker.index);
    worker.state.store(kDone);
  }
}

[[gnu::constructor]] void forgetWorkersInChildren() {
  pthread_atfork(nullptr, nullptr, [] { first_worker = nullptr; });
}

// The system gives one error for a stack that is too large and for too many threads.
Error explainRefusal(int error) {
  size_t bytes = machine().stack_bytes;
  void* stack = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED)
    return Error(fmt::format(
        "there is no memory for another stack of {} on the cpu device; lower {}, or raise the "
        "limit that 'ulimit -v' shows",
        byteSize(bytes), deviceVariable("OMP_STACKSIZE")));
  return Error(fmt::format(
      "the cpu device cannot start another thread: {}; ask for fewer threads, or raise the limit "
      "that 'ulimit -u' shows",
      std::strerror(error)));
}

void startThread(Worker& worker) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, machine().stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  int error = pthread_create(&thread, &attributes, serve, &worker);
  pthread_attr_destroy(&attributes);
  if (error != 0) stopProgram(explainRefusal(error));
  pthread_setaffinity_np(thread, sizeof(cpu_set_t), &machine().processors);
  pthread_setname_np(thread, "ferry-cpu");
}

Worker& workerAt(std::atomic<Worker*>& link) {
  Worker* known = link.load();
  if (known) return *known;
  auto added = std::make_unique<Worker>();
  if (!link.compare_exchange_strong(known, added.get())) return *known;
  startThread(*added);
  return *added.release();
}

// Offers the indices 1 to count - 1 to free workers among the first `reach`.
Worker* employ(uint32_t count, uint32_t reach, const Work& work) {
  Worker* employed = nullptr;
  std::atomic<Worker*>* link = &first_worker;
  for (uint32_t index = 1; index < count && reach > 0; reach--) {
    Worker& worker = workerAt(*link);
    link = &worker.next;
    if (!worker.state.replaceQuietly(kFree, kClaimed)) continue;
    worker.work = &work;
    worker.kernel = InKernel::current();
    worker.index = index++;
    worker.colleague = std::exchange(employed, &worker);
    worker.state.store(kOffered);
  }
  return employed;
}

void dismiss(Worker* employed, bool take_back_offers) {
  while (employed) {
    Worker& worker = *std::exchange(employed, employed->colleague);
    if (take_back_offers && worker.state.replaceQuietly(kOffered, kFree)) continue;
    worker.state.waitUntil([&] { return worker.state.load() == kDone; });
    worker.state.replaceQuietly(kDone, kFree);
  }
}

struct alignas(64) Run {
  std::atomic<uint64_t> next;
  uint64_t end;
};

}  // namespace

void shareOut(uint32_t count, uint32_t width, Work work) {
  width = std::min(width, count);
  if (width <= 1) {
    for (uint32_t index = 0; index < count; index++) work(index);
    return;
  }
  auto* runs =
      static_cast<Run*>(__builtin_alloca_with_align(width * sizeof(Run), 8 * alignof(Run)));
  for (uint32_t i = 0; i < width; i++) {
    Range range = evenShare(count, width, i);
    new (&runs[i]) Run{range.begin, range.end};
  }
  // The caller goes through the runs in rising order, so the lowest index left always gets a
  // thread.
  auto drain = [&](uint32_t home) {
    for (uint32_t i = 0; i < width; i++) {
      Run& run = runs[(home + i) % width];
      while (run.next.load(std::memory_order_relaxed) < run.end)
        if (uint64_t index = run.next++; index < run.end) work(index);
    }
  };
  Work offer = drain;
  Worker* employed = employ(width, machine().cores - 1, offer);
  drain(0);
  dismiss(employed, true);
}

void runConcurrently(uint32_t count, Work work) {
  int surplus = count > machine().cores ? count - machine().cores : 0;
  if (surplus > 0) addSurplusThreads(surplus);
  Worker* employed = employ(count, UINT32_MAX, work);
  work(0);
  dismiss(employed, false);
  if (surplus > 0) addSurplusThreads(-surplus);
}

}  // namespace ferry::backends::cpu
