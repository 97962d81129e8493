// A team's hardware barriers.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "abi/arch.h"
#include "runtime/backends/sim/fault.h"
#include "runtime/backends/sim/model.h"
#include "runtime/backends/sim/warp.h"

namespace ferry::backends::sim {

class Barriers {
 public:
  static constexpr uint32_t kCount = 16;
  static constexpr uint32_t kMaxWarps = kMaxThreads / 32;

  // With `spare_threads`, those that leave before the first barrier are not missed.
  void reset(uint32_t threads, const abi::Arch& arch, bool spare_threads);

  // `count` is 0 for the whole team.
  void arrive(uint32_t id, uint32_t count, size_t warp, Lanes lane) {
    in_use_ |= 1U << id;
    barriers_[id].count = count;
    barriers_[id].arrived[warp] |= lane;
  }

  // For a lane that has arrived. Its thread's result will be the sum of the votes.
  void wait(uint32_t id, uint32_t vote, size_t warp, Lanes lane) {
    barriers_[id].waiting[warp] |= lane;
    barriers_[id].votes += vote != 0;
  }

  // Lets the threads at each complete barrier go on in the next round, unless hardware would not.
  std::optional<Fault> release(std::span<Warp> warps);

  // For a team in which no thread can run; nothing if none of them waits at a barrier.
  std::optional<Fault> deadlock(std::span<const Warp> warps) const;

 private:
  struct Barrier {
    std::array<Lanes, kMaxWarps> arrived{};
    std::array<Lanes, kMaxWarps> waiting{};
    uint32_t count = 0;
    uint32_t votes = 0;
  };

  bool isComplete(const Barrier& barrier, std::span<const Warp> warps) const;
  std::optional<Fault> misuse(const Barrier& barrier, std::span<const Warp> warps);
  Fault faultAt(Fault::Kind kind, const Barrier& barrier, std::span<const Warp> warps) const;

  std::array<Barrier, kCount> barriers_;
  uint32_t in_use_ = 0;
  unsigned lanes_ = 0;
  bool lock_step_ = false;
  bool spare_threads_ = false;
  std::optional<uint32_t> expected_threads_;
  // Where threads first met at different barriers, which is where a later deadlock began.
  std::optional<Fault> first_mismatch_;
};

}  // namespace ferry::backends::sim
