#include "runtime/backends/sim/watchdog.h"

#include <algorithm>
#include <thread>

namespace ferry::backends::sim {
namespace {

constexpr uint64_t kEagerPasses = 32;
constexpr std::chrono::microseconds kNap{100};
constexpr std::chrono::nanoseconds kLongestPass = std::chrono::milliseconds(200);

}  // namespace

Watchdog::Watch::Watch(Watchdog& dog) : dog_(dog) {
  std::scoped_lock lock(dog_.mutex_);
  dog_.watches_++;
}

Watchdog::Watch::~Watch() {
  std::scoped_lock lock(dog_.mutex_);
  dog_.watches_--;
  dog_.epoch_++;
}

void Watchdog::Watch::progressed() {
  idle_passes_ = 0;
  if (dog_.anyone_idled_) dog_.epoch_.fetch_add(1, std::memory_order_relaxed);
}

void Watchdog::Watch::idle() {
  dog_.anyone_idled_ = true;
  if (++idle_passes_ > kEagerPasses) std::this_thread::sleep_for(kNap);
  auto now = std::chrono::steady_clock::now();
  waited_ += std::min(now - last_idle_, kLongestPass);
  last_idle_ = now;
  if (uint64_t epoch = dog_.epoch_; epoch != epoch_) {
    epoch_ = epoch;
    waited_ = {};
    gave_up_ = false;
  }
}

bool Watchdog::Watch::giveUp() {
  std::scoped_lock lock(dog_.mutex_);
  if (epoch_ != dog_.epoch_) return false;
  if (dog_.given_up_epoch_ != epoch_) dog_.given_up_ = 0;
  dog_.given_up_epoch_ = epoch_;
  if (!gave_up_) dog_.given_up_++;
  gave_up_ = true;
  return dog_.given_up_ == dog_.watches_;
}

}  // namespace ferry::backends::sim
