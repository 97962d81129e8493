// What all AMD GPUs of a process share: the running HSA runtime, its agents, and its faults.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/backends/common/launch_log.h"
#include "runtime/backends/hsa/api.h"
#include "runtime/backends/hsa/pinned_ranges.h"

namespace ferry::backends::hsa {

// A GPU, or in CPX mode one of its dies, with the memory that is nearest to it.
struct Agent {
  hsa_agent_t gpu{};
  hsa_agent_t cpu{};
  hsa_amd_memory_pool_t device_pool{};   // coarse-grained
  hsa_amd_memory_pool_t host_pool{};     // fine-grained
  hsa_amd_memory_pool_t kernarg_pool{};  // host memory that kernels may take arguments from
  size_t group_bytes = 0;                // the shared memory of one team
};

// Takes over one successful hsa_init.
class System {
 public:
  explicit System(const Api& api);
  ~System();
  System(const System&) = delete;
  System& operator=(const System&) = delete;

  // Apart from the constructor, so that a failure still ends with hsa_shut_down.
  void findAgents();
  const std::vector<Agent>& agents() const { return agents_; }
  const Agent* agentOf(hsa_agent_t gpu) const;

  // Converts from the HSA system clock.
  uint64_t hostTime(uint64_t ticks) const;
  // From now on copies get timestamps, at a small cost to each.
  void timeCopies();
  uint64_t ticksPerSecond() const { return ticks_per_second_; }

  // ROCr reports a fault on a thread of its own, and the signals of the work that it stopped never
  // change. So every wait looks here now and then. `what` completes "the kernel ...".
  void recordFault(std::string what, std::string_view advice);
  // Whether ROCr is to be left alone, which it also is in a forked child.
  bool faulted() const { return faulted_.load(std::memory_order_acquire); }
  void throwIfFaulted() {
    if (!faulted()) return;
    throwIfInherited();
    launches.blame(fault_, advice_);
  }
  void throwIfInherited() const;
  void markInherited() { faulted_ = inherited_ = true; }

  const Api api;
  LaunchLogs launches;
  PinnedRanges pinned;

 private:
  std::vector<Agent> agents_;
  uint64_t ticks_per_second_ = 1;
  std::once_flag copies_timed_;
  std::once_flag first_fault_;
  std::atomic<bool> faulted_{false};
  bool inherited_ = false;
  std::string fault_;
  std::string_view advice_;
};

}  // namespace ferry::backends::hsa
