#include "runtime/core/fork.h"

#include <pthread.h>

#include "runtime/core/runtime.h"
#include "support/fork_gate.h"

namespace ferry::runtime {

void ForkDelay::waitForForks() {
  waitBriefly([] { return forks == 0; });
}

// From the outside in: a directive takes the runtime's locks, and under those the small ones.
void prepareForForks() {
  static constexpr auto kAfter = [](bool in_child) {
    lock_gate->open(lock_visitor, in_child);
    Runtime::get().unlockAfterFork(in_child);
    ForkDelay::forks -= in_child ? ForkDelay::forks.load() : 1;
  };
  pthread_atfork(
      [] {
        ForkDelay::forks++;
        waitBriefly([] { return !Runtime::get().othersAreInDirectives(); });
        Runtime::get().lockForFork();
        lock_gate->close(lock_visitor);
      },
      [] { kAfter(false); }, [] { kAfter(true); });
}

}  // namespace ferry::runtime
