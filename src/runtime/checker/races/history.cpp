#include "runtime/checker/races/history.h"

#include <sched.h>

#include "runtime/checker/memory/shadow.h"
#include "runtime/checker/races/locks.h"

namespace ferry::checker::history {
namespace {

constexpr size_t kEntries = (1 << 19) - 1;  // odd, so that aligned arrays do not collide
constexpr int kMostTries = 1000;

constinit Entry* entries = nullptr;
constinit std::atomic<uint64_t> last_recorded = 0;

Entry& entryOf(Address cell) { return entries[cell / 4 % kEntries]; }

// The holder may be a thread that a fork left behind.
bool tryToTake(Entry& entry) {
  for (int tries = 0; tries < kMostTries; tries++) {
    if (!entry.busy.exchange(true, std::memory_order_acquire)) return true;
    sched_yield();
  }
  return false;
}

}  // namespace

void start() { entries = static_cast<Entry*>(shadow::reserve(kEntries * sizeof(Entry))); }

void forget(Range range) {
  if (!locks::isOfThisKernel(last_recorded)) return;
  for (Address cell = range.begin / 4 * 4; cell < range.end(); cell += 4)
    if (Address held = cell; entryOf(cell).cell == cell)
      entryOf(cell).cell.compare_exchange_strong(held, 0);
}

Visit::Visit(Address address, bool record) {
  Address cell = address / 4 * 4;
  Entry& entry = entryOf(cell);
  if ((!record && entry.cell != cell) || !tryToTake(entry)) return;
  entry_ = &entry;
  if (record && !locks::isOfThisKernel(last_recorded)) last_recorded = locks::now();
  bool same_cell = entry.cell == cell;
  entry.cell.store(cell, std::memory_order_relaxed);
  for (Record* old : {&entry.write, &entry.read})
    if (!same_cell || !locks::isOfThisKernel(old->time)) *old = {};
}

Visit::~Visit() {
  if (entry_) entry_->busy.store(false, std::memory_order_release);
}

}  // namespace ferry::checker::history
