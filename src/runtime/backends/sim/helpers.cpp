#include "runtime/backends/sim/helpers.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace ferry::backends::sim {
namespace {

struct Job {
  const std::function<void()>& work;
  unsigned wanted;
  unsigned running = 0;
};

unsigned usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// Never destroyed, since its threads last as long as the process.
class Pool {
 public:
  static Pool& get() {
    static auto* pool = new Pool;
    return *pool;
  }

  void run(Job& job) {
    std::unique_lock lock(mutex_);
    grow(std::min(job.wanted, max_threads_));
    jobs_.push_back(&job);
    lock.unlock();
    posted_.notify_all();
    job.work();
    lock.lock();
    std::erase(jobs_, &job);
    left_.wait(lock, [&] { return job.running == 0; });
  }

 private:
  void grow(unsigned threads) {
    try {
      for (; threads_ < threads; threads_++) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      max_threads_ = threads_;  // a launch needs no helper to finish
    }
  }

  void serve() {
    pthread_setname_np(pthread_self(), "ferry-sim");
    std::unique_lock lock(mutex_);
    for (;;) {
      posted_.wait(lock, [&] { return !jobs_.empty(); });
      Job* job = jobs_.front();
      if (++job->running == job->wanted) std::erase(jobs_, job);
      lock.unlock();
      job->work();
      lock.lock();
      std::erase(jobs_, job);  // nothing of it is left to take
      if (--job->running == 0) left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_, left_;
  std::vector<Job*> jobs_;
  unsigned threads_ = 0;
  unsigned max_threads_ = usableCores() - 1;
};

// A child process has none of the threads, and starts its own.
[[gnu::constructor]] void forgetHelpersInChildren() {
  pthread_atfork(nullptr, nullptr, [] { new (&Pool::get()) Pool; });
}

}  // namespace

void runWithHelpers(unsigned helpers, const std::function<void()>& work) {
  if (helpers == 0) return work();
  Job job{work, helpers};
  Pool::get().run(job);
}

}  // namespace ferry::backends::sim
