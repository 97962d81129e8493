#include "runtime/directives/operation.h"

#include <algorithm>

namespace ferry::runtime {
namespace {

using mapping::Address;

// Copying this much takes about as long as handing the lock to another thread.
constexpr size_t kMostBytesCopiedUnderLock = 32 << 10;
// Beyond this, waiting is cheaper than finding out whether to.
constexpr size_t kMostComparisons = 1 << 16;

bool touches(const mapping::Clause& clause, Address begin, Address end) {
  if (clause.has(abi::map::kLiteral)) return false;
  // An attachment writes to the mapping that holds the pointer.
  bool attaches = clause.has(abi::map::kAttach | abi::map::kPointerAndObject);
  if (attaches && clause.base >= begin && clause.base < end) return true;
  return clause.begin < end && begin < clause.begin + std::max<size_t>(clause.bytes, 1);
}

bool conflicts(const mapping::Plan& plan, std::span<const mapping::Clause> clauses) {
  size_t ranges = plan.created.size() + plan.removed.size() + plan.to_host.size();
  if (ranges * clauses.size() > kMostComparisons) return true;
  return std::ranges::any_of(clauses, [&](const mapping::Clause& clause) {
    auto in_entry = [&](auto& entry) { return touches(clause, entry.begin, entry.end); };
    auto in_copy = [&](auto& copy) { return touches(clause, copy.host, copy.host + copy.bytes); };
    return std::ranges::any_of(plan.created, in_entry) ||
           std::ranges::any_of(plan.removed, in_entry) ||
           (plan.gave_up_references && std::ranges::any_of(plan.to_host, in_copy));
  });
}

// Holds a plan's place in `in_flight` while the lock is released.
class Flight {
 public:
  Flight(LockedData& data, const mapping::Plan& plan) : data_(data), plan_(plan) {
    data_->in_flight.push_back(&plan_);
    data_.lock().unlock();
  }
  ~Flight() {
    data_.lock().lock();
    std::erase(data_->in_flight, &plan_);
    data_->landed.notify_all();
  }
  Flight(const Flight&) = delete;
  Flight& operator=(const Flight&) = delete;

 private:
  LockedData& data_;
  const mapping::Plan& plan_;
};

}  // namespace

SourceLocation CallSite::location() const {
  events::Place where = place();
  return {std::string(where.file()), where.line(), where.column()};
}

void Operation::awaitCopies(LockedData& data) {
  data->landed.wait(data.lock(), [&] {
    return std::ranges::none_of(data->in_flight,
                                [&](auto* plan) { return conflicts(*plan, work.clauses); });
  });
}

void Operation::carryOutSteps(LockedData& data) {
  const mapping::Plan& plan = work.plan;
  if (traced) reportChanges();
  prepareCreated();
  if (plan.copied_bytes > (device.info().synchronous ? kMostBytesCopiedUnderLock : 0)) {
    Flight flight(data, plan);
    transfer();
  } else if (plan.copied_bytes != 0) {
    transfer();
  }
  if (traced) reportRemovals();
  freeRemoved(data);
}

void Operation::transfer() {
  // A kernel of the same chain may be writing to host memory that is about to be read.
  if (stream.hasKernelsQueued()) stream.finish();
  if (traced) return reportCopies();
  stream.transfer(work.plan);
  stream.finish();
}

void Operation::prepareCreated() {
  const DeviceSetup& setup = device.setup();
  if (setup.mode == mapping::MemoryMode::Copy) return;
  for (const mapping::Entry& entry : work.plan.created) {
    if (!entry.inPlace()) continue;
    void* host = reinterpret_cast<void*>(entry.begin);
    if (mapping::isUnified(setup.mode))
      device.hal().allocator().markCoarseGrained(host, entry.bytes());
    if (setup.prefault) device.hal().allocator().prefault(host, entry.bytes());
  }
}

void Operation::freeRemoved(LockedData& data) {
  for (const mapping::Entry& entry : work.plan.removed)
    if (entry.origin == mapping::Origin::Allocated)
      data->pool.release(mapping::blockAddress(entry), mapping::blockBytes(entry));
}

}  // namespace ferry::runtime
