#include "runtime/core/devices/journal.h"

#include <algorithm>
#include <atomic>

#include "runtime/events/stream.h"

namespace ferry::runtime {
namespace {

using events::Listener;

uint64_t nextOperationId() {
  static constinit std::atomic<uint64_t> last_id{0};
  return last_id.fetch_add(1, std::memory_order_relaxed) + 1;
}

// Copies that crossed together get shares of their time, in proportion to their sizes.
void reportShares(const events::Directive& directive, std::span<events::Copy> copies,
                  hal::Interval time) {
  double all_bytes = 0, bytes = 0;
  for (const events::Copy& copy : copies) all_bytes += static_cast<double>(copy.bytes);
  uint64_t start = time.start;
  for (events::Copy& copy : copies) {
    bytes += static_cast<double>(copy.bytes);
    double share = all_bytes != 0 ? bytes / all_bytes : 1;
    copy.time = {start, time.start + static_cast<uint64_t>(share * (time.end - time.start))};
    start = copy.time.end;
    events::emit(&Listener::copyDone, directive, copy);
  }
}

}  // namespace

void Journal::addCopies(const events::Directive& directive, std::span<const events::Copy> copies,
                        const std::function<void()>& enqueue) {
  for (const events::Copy& copy : copies) {
    copies_.emplace_back(copy).id = nextOperationId();
    events::emit(&Listener::copyBegins, directive, copies_.back());
  }
  queue_.timed(enqueue);
  add(directive, copies.size());
}

void Journal::addLaunch(const events::Directive& directive, events::Launch launch,
                        const std::function<void()>& enqueue) {
  launch.id = nextOperationId();
  events::emit(&Listener::launchBegins, directive, launch);
  uint64_t migrated_before = device_.migratedPages();
  queue_.timed(enqueue);
  launch.migrated_pages = device_.migratedPages() - migrated_before;
  launch.arguments = {};
  add(directive, launch);
}

void Journal::add(const events::Directive& directive, const Work& work) {
  if (directive.stepwise) {
    entries_.push_back({&directive, work});
    readTimes();
    return report();
  }
  if (kept_.empty() || kept_.back().directive.id != directive.id) {
    kept_.push_back({directive, {directive.clauses.begin(), directive.clauses.end()}});
    kept_.back().directive.clauses = kept_.back().clauses;
  }
  entries_.push_back({&kept_.back().directive, work});
}

void Journal::readTimes() {
  queue_.synchronize();
  queue_.takeTimes(times_);
  // A queue does one thing at a time, whatever the error in matching two clocks suggests.
  for (hal::Interval& time : times_) {
    uint64_t start = std::max(time.start, last_end_);
    last_end_ = std::max(time.end, start);
    time = {start, last_end_};
  }
}

void Journal::report() {
  std::span<events::Copy> copies = copies_;
  for (size_t index = 0; index < entries_.size(); index++) {
    auto& [directive, work] = entries_[index];
    if (auto* launch = std::get_if<events::Launch>(&work)) {
      launch->time = times_[index];
      events::emit(&Listener::launchDone, *directive, *launch);
    } else {
      reportShares(*directive, copies.first(std::get<size_t>(work)), times_[index]);
      copies = copies.subspan(std::get<size_t>(work));
    }
  }
  entries_.clear();
  times_.clear();
  copies_.clear();
  kept_.clear();
}

}  // namespace ferry::runtime
