// The tables are hashed. Keys that collide make a thread seem to know more, never less.
#include "runtime/checker/races/locks.h"

#include <array>
#include <atomic>

namespace ferry::checker::locks {
namespace {

using namespace abi::check::label;

constexpr unsigned kTableBits = 16;
using Table = std::array<std::atomic<uint64_t>, size_t{1} << kTableBits>;

constinit std::atomic<uint64_t> clock = 0;
constinit uint64_t kernel_start = 0;
constinit Table latest_of_lock{};
constinit Table earliest_of_unit{};
// Sets of locks. Their low byte tells the kernel.
constinit Table leading_to_lock{};
constinit Table released_by_unit{};
constinit uint8_t kernel = 0;

size_t indexOf(uint64_t key) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  key *= kOdd;
  return (key ^ key >> 32) * kOdd >> (64 - kTableBits);
}

constexpr uint64_t kAnyLock = ~uint64_t{0xff};

size_t indexOfLock(uint32_t team, Address lock) { return indexOf(lock ^ uint64_t{team} << 44); }

// Neighbours in an array of locks get different bits.
uint64_t bitOf(Address lock) { return lock == 0 ? kAnyLock : uint64_t{0x100} << lock / 4 % 53; }

uint64_t locksIn(uint64_t set) { return static_cast<uint8_t>(set) == kernel ? set & kAnyLock : 0; }

void addLocks(std::atomic<uint64_t>& set, uint64_t locks) {
  for (uint64_t known = set; (locks & ~locksIn(known)) != 0;)
    if (set.compare_exchange_weak(known, locksIn(known) | locks | kernel)) return;
}

std::atomic<uint64_t>& releasedBy(Label unit) {
  return released_by_unit[indexOf(unit & (kTeamUnit | kThreadUnit | kPhase))];
}

std::atomic<uint64_t>& entryOfUnit(Label unit) {
  return earliest_of_unit[indexOf(unit & (kTeamUnit | kThreadUnit | kPhase | kReleases))];
}

}  // namespace

uint64_t now() { return clock + 1; }

void beginKernel() {
  kernel_start = ++clock;
  kernel++;
}

bool isOfThisKernel(uint64_t time) { return time > kernel_start; }

Horizon acquire(uint32_t team, Address lock) {
  if (lock == 0) return {UINT64_MAX, kAnyLock};
  size_t index = indexOfLock(team, lock);
  uint64_t time = latest_of_lock[index];
  return isOfThisKernel(time) ? Horizon{time, locksIn(leading_to_lock[index])} : Horizon{};
}

Horizon release(uint32_t team, Address lock, Horizon of_thread) {
  size_t index = indexOfLock(team, lock);
  Horizon released{++clock, bitOf(lock)};
  addLocks(leading_to_lock[index], of_thread.locks | released.locks);
  raiseTo(latest_of_lock[index], released.time);
  return released;
}

void noteRelease(Label unit, Horizon release) {
  addLocks(releasedBy(unit), release.locks);
  std::atomic<uint64_t>& entry = entryOfUnit(unit);
  for (uint64_t known = entry; !isOfThisKernel(known) || known > release.time;)
    if (entry.compare_exchange_weak(known, release.time)) return;
}

bool mayBeWithin(Label access, Horizon horizon) {
  if (horizon.empty()) return false;
  if ((access & kThreadUnit) == kThreadUnit) return true;
  return std::ranges::any_of(std::array{access, anyIteration(access)}, [&](Label unit) {
    uint64_t released = entryOfUnit(unit);
    return isOfThisKernel(released) && mayBeWithin(unit, released, horizon);
  });
}

bool mayBeWithin(Label access, uint64_t time, Horizon horizon) {
  uint64_t released = locksIn(releasedBy(access)) | locksIn(releasedBy(anyIteration(access)));
  return time <= horizon.time && (released & horizon.locks) != 0;
}

}  // namespace ferry::checker::locks
