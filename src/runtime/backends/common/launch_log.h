// A GPU reports a fault late, for the whole device, and without naming the kernel. Each queue
// therefore logs its launches, and a fault is blamed on those that are not known to have finished.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "abi/image.h"

namespace ferry::backends {

// Written by its queue's thread, and read by whichever thread meets a fault.
class LaunchLog {
 public:
  void launched(const abi::KernelInfo& kernel) {
    uint64_t position = count();
    recent_[position % recent_.size()].store(&kernel, std::memory_order_relaxed);
    count_.store(position + 1, std::memory_order_release);
  }

  uint64_t count() const { return count_.load(std::memory_order_relaxed); }

  // The first `launches` launches ran to their end.
  void finished(uint64_t launches) {
    if (launches > finished_.load(std::memory_order_relaxed))
      finished_.store(launches, std::memory_order_relaxed);
  }

 private:
  friend class LaunchLogs;

  std::array<std::atomic<const abi::KernelInfo*>, 64> recent_{};
  std::atomic<uint64_t> count_{0};
  std::atomic<uint64_t> finished_{0};
};

// The logs of all the queues that one fault stops.
class LaunchLogs {
 public:
  std::shared_ptr<LaunchLog> open();

  // Before a kernel's description is destroyed.
  void forget(const abi::KernelInfo& kernel);

  // Each kernel once, and the oldest of each queue first.
  std::vector<const abi::KernelInfo*> unfinished();

  // `fault` completes the sentence "the kernel ...".
  [[noreturn]] void blame(std::string_view fault, std::string_view advice);

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<LaunchLog>> logs_;
};

}  // namespace ferry::backends
