#include "runtime/backends/cpu/waiting.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <pthread.h>
#include <chrono>
#include <climits>

#include "runtime/backends/common/processor.h"
#include "runtime/backends/cpu/fibers.h"

namespace ferry::backends::cpu {
namespace {

constexpr int kSpins = 128;
// Long enough to bridge the host code between two kernels, and the ragged end of a loop.
constexpr std::chrono::microseconds kPatience{500};

std::atomic<int> surplus_threads;

void futex(std::atomic<uint32_t>& word, int operation, uint32_t value) {
  syscall(SYS_futex, &word, operation, value, nullptr, nullptr, 0);
}

bool crowded() { return surplus_threads.load(std::memory_order_relaxed) > 0; }

template <typename Condition>
bool spinUntil(Condition holds) {
  for (int spin = 0; spin < kSpins; spin++) {
    if (holds()) return true;
    pauseInSpin();
  }
  return false;
}

template <typename Condition>
bool pollUntil(Condition holds) {
  if (crowded()) {
    sched_yield();
    return holds();
  }
  if (spinUntil(holds)) return true;
  auto deadline = std::chrono::steady_clock::now() + kPatience;
  do {
    sched_yield();
    if (spinUntil(holds)) return true;
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

}  // namespace

void Watched::waitWhile(uint32_t value) {
  auto changed = [&] { return load() != value; };
  if (sharesSystemThread()) return yieldUntil(changed);
  if (changed() || pollUntil(changed)) return;
  sleepers_++;
  while (!changed()) futex(value_, FUTEX_WAIT_PRIVATE, value);
  sleepers_--;
}

void Watched::wakeSleepers() {
  if (sleepers_.load() != 0) futex(value_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void Lock::lockContended() {
  if (spinUntil([&] { return state_.load(std::memory_order_relaxed) == kOpen && tryLock(); }))
    return;
  auto is_held = [](uint32_t state) {
    return state != kOpen && (state ^ generation) < kNextGeneration;
  };
  if (sharesSystemThread())
    return yieldUntil([&] {
      uint32_t state = state_.load(std::memory_order_relaxed);
      return !is_held(state) && state_.compare_exchange_strong(state, generation | kHeld);
    });
  while (is_held(state_.exchange(generation | kContended, std::memory_order_acquire)))
    futex(state_, FUTEX_WAIT_PRIVATE, generation | kContended);
}

void Lock::countGenerations() {
  pthread_atfork(nullptr, nullptr, [] { generation += kNextGeneration; });
}

void Lock::wakeOne() { futex(state_, FUTEX_WAKE_PRIVATE, 1); }

void addSurplusThreads(int count) { surplus_threads += count; }

}  // namespace ferry::backends::cpu
