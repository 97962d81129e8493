// A forked child has only the thread that forked. Whatever another thread was in the middle of
// stays half done there, and the locks that it held stay locked. So such stretches of code lie
// behind a gate, which the runtime closes before a fork, once they are empty.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <mutex>

namespace ferry {

// Gives up after a second: around a fork, the awaited thread may well be waiting for this one.
void waitBriefly(const std::function<bool()>& is_over);

class ForkGate {
 public:
  // One thread's place behind one gate. It may enter again while it is inside.
  struct Visitor {
    unsigned depth = 0;
    unsigned counter = 0;  // 0 until its first visit
  };

  void enter(Visitor& visitor) {
    if (visitor.depth++ != 0) return;
    if (visitor.counter == 0) [[unlikely]]
      visitor.counter = 1 + visitors_++ % (counters_.size() - 1);
    countOf(visitor)++;
    if (closed_.load()) [[unlikely]]
      waitOutside(visitor);
  }
  void leave(Visitor& visitor) {
    if (--visitor.depth == 0) countOf(visitor).fetch_sub(1, std::memory_order_release);
  }

  // Waits briefly for the others to leave.
  void close(Visitor& self);
  void open(Visitor& self, bool in_child);

 private:
  struct alignas(64) Counter {
    std::atomic<int> inside = 0;
  };

  std::atomic<int>& countOf(const Visitor& visitor) { return counters_[visitor.counter].inside; }
  void waitOutside(const Visitor& visitor);

  std::array<Counter, 33> counters_{};  // several, so that threads do not slow each other
  std::atomic<unsigned> visitors_ = 0;
  std::atomic<bool> closed_ = false;
};

// The gate of every ForkSafe lock. The checker's library points its own at the runtime's.
inline constinit ForkGate own_lock_gate;
inline constinit ForkGate* lock_gate = &own_lock_gate;
inline constinit thread_local ForkGate::Visitor lock_visitor;

// A mutex that no thread holds during a fork.
template <typename Mutex = std::mutex>
class ForkSafe {
 public:
  void lock() {
    lock_gate->enter(lock_visitor);
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    lock_gate->leave(lock_visitor);
  }
  void lock_shared() {  // NOLINT(readability-identifier-naming)
    lock_gate->enter(lock_visitor);
    mutex_.lock_shared();
  }
  void unlock_shared() {  // NOLINT(readability-identifier-naming)
    mutex_.unlock_shared();
    lock_gate->leave(lock_visitor);
  }

 private:
  Mutex mutex_;
};

}  // namespace ferry
