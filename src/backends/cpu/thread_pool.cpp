// A worker has a mailbox that goes round Free -> Claimed -> Offered -> Running -> Done -> Free.
// The worker makes the two steps out of Offered and Running, and its employer the others. The
// employer may also take an offer back, which is what keeps a slow wake-up off a short loop's path.
#include "backends/cpu/thread_pool.h"

#include <pthread.h>

#include <atomic>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>

#include "backends/cpu/fatal.h"
#include "backends/cpu/machine.h"
#include "backends/cpu/waiting.h"

namespace ferry::backends::cpu {
namespace {

enum State : uint32_t { kFree, kClaimed, kOffered, kRunning, kDone };

// Never destroyed: a program may end while its workers sleep.
struct alignas(128) Worker {
  Watched state;
  const Work* work = nullptr;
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
    (*worker.work)(worker.index);
    worker.state.store(kDone);
  }
}

void startThread(Worker& worker) {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { first_worker = nullptr; }); });
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, machine().stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  int error = pthread_create(&thread, &attributes, serve, &worker);
  pthread_attr_destroy(&attributes);
  if (error != 0)
    stopProgram(Error(fmt::format(
        "the cpu device cannot start another thread: {}; ask for fewer threads, or raise the "
        "limits that 'ulimit -u' and 'ulimit -v' show",
        std::strerror(error))));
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
