#include "runtime/backends/hsa/signal.h"

#include "support/error.h"

namespace ferry::backends::hsa {

Signal::Signal(System& system) : system_(system) {
  system.api.check(system.api.signal_create(0, 0, nullptr, &handle_), "create a signal");
}

Signal::~Signal() {
  if (!system_.faulted()) system_.api.signal_destroy(handle_);
}

bool Signal::isDone(hsa_signal_value_t value) {
  system_.throwIfFaulted();
  if (value < 0) fail("the HSA runtime reports that a copy failed; look for GPU errors in dmesg");
  return value == 0;
}

bool Signal::done() { return isDone(system_.api.signal_load_scacquire(handle_)); }

// Spins first: waking from an interrupt takes longer than a short kernel runs.
void Signal::wait() {
  auto waitAtMost = [&](uint64_t microseconds, hsa_wait_state_t how) {
    uint64_t ticks = microseconds * system_.ticksPerSecond() / 1'000'000;
    return isDone(
        system_.api.signal_wait_scacquire(handle_, HSA_SIGNAL_CONDITION_LT, 1, ticks, how));
  };
  bool finished = waitAtMost(2'000, HSA_WAIT_STATE_ACTIVE);
  while (!finished) finished = waitAtMost(50'000, HSA_WAIT_STATE_BLOCKED);
}

}  // namespace ferry::backends::hsa
