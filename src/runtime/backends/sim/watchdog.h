// Decides when a launch whose threads all spin will never end: when every host thread that works
// on it has waited long enough, with no progress by any of them in between.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

namespace ferry::backends::sim {

class Watchdog {
 public:
  // One host thread's part, for as long as it works on the launch.
  class Watch {
   public:
    explicit Watch(Watchdog& dog);
    ~Watch();
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

    void progressed();
    // Gives the processor away for a moment, after a pass that made no progress.
    void idle();

    uint64_t idlePasses() const { return idle_passes_; }
    // Since any thread made progress. Time stopped in a debugger does not count.
    std::chrono::nanoseconds waited() const { return waited_; }
    // Returns whether all the others have given up too.
    bool giveUp();

   private:
    Watchdog& dog_;
    uint64_t epoch_ = 0;
    uint64_t idle_passes_ = 0;
    std::chrono::steady_clock::time_point last_idle_;
    std::chrono::nanoseconds waited_{};
    bool gave_up_ = false;
  };

 private:
  std::atomic<uint64_t> epoch_ = 1;         // advances with each step of progress
  std::atomic<bool> anyone_idled_ = false;  // until then the epoch is not worth sharing
  std::mutex mutex_;
  unsigned watches_ = 0;
  unsigned given_up_ = 0;
  uint64_t given_up_epoch_ = 0;
};

}  // namespace ferry::backends::sim
