#pragma once

#include "runtime/backends/hsa/system.h"

namespace ferry::backends::hsa {

// The completion of one operation: 1 while it is pending, and 0 once the GPU has finished it.
class Signal {
 public:
  explicit Signal(System& system);
  ~Signal();
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  hsa_signal_t handle() const { return handle_; }

  // Only while nothing waits for it.
  void arm() { system_.api.signal_silent_store_relaxed(handle_, 1); }

  // These two throw a fault that keeps the signal from ever changing.
  bool done();
  void wait();

 private:
  bool isDone(hsa_signal_value_t value);

  System& system_;
  hsa_signal_t handle_{};
};

}  // namespace ferry::backends::hsa
