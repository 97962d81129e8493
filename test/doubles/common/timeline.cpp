#include "doubles/common/timeline.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <list>
#include <set>
#include <thread>
#include <utility>

#include "doubles/common/referee.h"
#include "support/clock.h"

namespace ferry::doubles::timeline {
namespace {

constexpr std::chrono::nanoseconds kPatience = std::chrono::milliseconds(300);
constexpr int kThreads = 3;

class Workers {
 public:
  Workers() {
    for (int i = 0; i < kThreads; i++) std::thread([this] { work(); }).detach();
  }

  void push(const std::shared_ptr<Lane>& lane, Step step) {
    step.pushed_at = monotonicNanoseconds();
    lane->push_back(std::move(step));
    lanes_.insert(lane);
  }

  void runUntil(const std::function<bool()>& condition) {
    auto mine = waits_.insert(waits_.end(), &condition);
    changed_.notify_all();
    while (!condition()) {
      require(newestReady() || !running_.empty(),
              "deadlock: a wait for work that can never finish");
      changed_.wait(stateMutex());
    }
    waits_.erase(mine);
  }

  void nudge() {
    nudged_ = true;
    changed_.notify_all();
  }

 private:
  std::shared_ptr<Lane> newestReady() const {
    std::shared_ptr<Lane> newest;
    for (const auto& lane : lanes_)
      if (!running_.contains(lane) && lane->front().ready() &&
          (!newest || lane->front().pushed_at > newest->front().pushed_at))
        newest = lane;
    return newest;
  }

  static bool isLongAgo(uint64_t time) {
    return std::chrono::nanoseconds(monotonicNanoseconds() - time) > kPatience;
  }

  bool isDue(const Step& step) {
    if (!running_.empty() && !isLongAgo(last_start_)) return false;
    return std::exchange(nudged_, false) ||
           std::ranges::any_of(waits_, [](auto* condition) { return !(*condition)(); }) ||
           isLongAgo(step.pushed_at);
  }

  [[noreturn]] void work() {
    std::scoped_lock lock(stateMutex());
    while (true) {
      std::shared_ptr<Lane> lane = newestReady();
      if (!lane || !isDue(lane->front())) {
        changed_.wait_for(stateMutex(), kPatience / 4);
        continue;
      }
      running_.insert(lane);
      last_start_ = monotonicNanoseconds();
      lane->front().run();
      running_.erase(lane);
      lane->pop_front();
      if (lane->empty()) lanes_.erase(lane);
      changed_.notify_all();
    }
  }

  std::set<std::shared_ptr<Lane>> lanes_;  // none is empty
  std::set<std::shared_ptr<Lane>> running_;
  uint64_t last_start_ = 0;
  std::list<const std::function<bool()>*> waits_;
  std::condition_variable_any changed_;
  bool nudged_ = false;
};

Workers& workers() {
  static auto* workers = new Workers;
  return *workers;
}

}  // namespace

void push(const std::shared_ptr<Lane>& lane, Step step) { workers().push(lane, std::move(step)); }

void runUntil(const std::function<bool()>& condition) { workers().runUntil(condition); }

void nudge() { workers().nudge(); }

void unlocked(const std::function<void()>& work) {
  stateMutex().unlock();
  work();
  stateMutex().lock();
}

}  // namespace ferry::doubles::timeline
