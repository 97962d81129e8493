#include "runtime/core/directives/flight.h"

#include <algorithm>
#include <chrono>

namespace ferry::runtime {
namespace {

// Beyond this, waiting is cheaper than finding out whether to.
constexpr size_t kMostComparisons = 1 << 16;
// Nobody announces that a device has reached an event.
constexpr std::chrono::microseconds kPollingInterval{20};

bool conflicts(const mapping::Plan& plan, std::span<const mapping::Clause> clauses) {
  size_t ranges = plan.created.size() + plan.removed.size() + plan.to_host.size();
  if (ranges * clauses.size() > kMostComparisons) return true;
  return std::ranges::any_of(clauses, [&](const mapping::Clause& clause) {
    auto in_entry = [&](auto& entry) { return clause.touches(entry.begin, entry.end); };
    auto in_copy = [&](auto& copy) { return clause.touches(copy.host, copy.host + copy.bytes); };
    return std::ranges::any_of(plan.created, in_entry) ||
           std::ranges::any_of(plan.removed, in_entry) ||
           (plan.gave_up_references && std::ranges::any_of(plan.to_host, in_copy));
  });
}

}  // namespace

Flight::Flight(LockedData data, const mapping::Plan& plan) : data_(std::move(data)), plan_(plan) {
  data_->in_flight.push_back(this);
  data_.lock().unlock();
}

LockedData Flight::land() {
  landed_ = true;
  data_.lock().lock();
  std::erase(data_->in_flight, this);
  data_->landed.notify_all();
  return std::move(data_);
}

void Flight::copiesInUntil(hal::Event& event, const mapping::Plan& exit) {
  exit_ = &exit;
  copied_.store(&event, std::memory_order_release);
}

bool Flight::awaitOthers(LockedData& data, std::span<const mapping::Clause> clauses) {
  bool waited = false;
  while (std::ranges::any_of(data->in_flight, [&](Flight* one) { return one->holdsUp(clauses); })) {
    data->landed.wait_for(data.lock(), kPollingInterval);
    waited = true;
  }
  return waited;
}

bool Flight::holdsUp(std::span<const mapping::Clause> clauses) const {
  if (!conflicts(plan_, clauses)) return false;
  hal::Event* copied = copied_.load(std::memory_order_acquire);
  return !copied || conflicts(*exit_, clauses) || !copied->done();
}

}  // namespace ferry::runtime
