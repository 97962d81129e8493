// The race check's records, which a cpu kernel updates inline in the usual cases. They are part of
// the contract in checker.h, and share its version.
#pragma once

#include <atomic>

#include "abi/checker.h"

namespace ferry::abi::check {

// Who made an access, in the terms of runtime/checker/races/threads.h, packed into a word.
// Units are hashed. Two that collide look like one, which can hide a race but never invent one.
using Label = uint64_t;

namespace label {

inline constexpr Label kLocked = 1;
// These two are where a site's flags have them.
inline constexpr Label kAtomic = Site::kAtomic;
inline constexpr Label kSite = Site::kNumber;
inline constexpr unsigned kReleasesShift = 2, kBytesShift = 4, kKernelShift = 16, kPhaseShift = 24;
inline constexpr unsigned kTeamUnitShift = 38, kThreadUnitShift = 51;
inline constexpr Label kReleases = Label{3} << kReleasesShift;  // of locks, by its unit so far
inline constexpr Label kBytes = Label{0xf} << kBytesShift;      // which of a cell's four
inline constexpr Label kKernel = Label{0xff} << kKernelShift;   // zero for no access
// With every bit set, the phase is past counting, and the unit is several.
inline constexpr Label kPhase = Label{0x3fff} << kPhaseShift;
inline constexpr Label kTeamUnit = Label{0x1fff} << kTeamUnitShift;
inline constexpr Label kThreadUnit = Label{0x1fff} << kThreadUnitShift;

// Never "several", and different for neighbours.
inline Label hashed(uint32_t unit) { return Label{unit * 0x9e3779b1U} * 0x1fff >> 32; }

}  // namespace label

inline constexpr uint32_t kIterationUnit = 1U << 31;  // marks a unit that is an iteration

// Every four bytes have one, which holds who last wrote and who has read them.
struct Cell {
  std::atomic<Label> write;
  std::atomic<Label> read;

  // Records an access to all four bytes, if it is plain that nothing clashes with it.
  [[gnu::always_inline]] bool recordQuickly(Label thread, uint32_t site_flags) {
    using namespace label;
    constexpr Label kSeveral = kTeamUnit | kThreadUnit;
    Label now = thread | (site_flags & (kAtomic | kSite)) | kBytes;
    bool writes = (site_flags & Site::kWrites) != 0;
    auto is_old_or_own = [&](Label other) {
      return ((other ^ now) & kKernel) != 0 || (other ^ now) >> kTeamUnitShift == 0;
    };
    if (!is_old_or_own(write.load(std::memory_order_relaxed))) return false;
    Label reader = read.load(std::memory_order_relaxed);
    if (is_old_or_own(reader)) {
      (writes ? write : read).store(now, std::memory_order_relaxed);
      return true;
    }
    if (writes || ((reader ^ now) & kTeamUnit) == 0 || (reader & (kAtomic | kLocked)) != 0)
      return false;
    if (reader < kSeveral) read.store(reader | kSeveral, std::memory_order_relaxed);
    return true;
  }
};

// Even and odd cells lie far apart, so that an array of doubles touches only half of them.
inline constexpr uint64_t kOddCells = uint64_t{1} << 40;

// `origin` is where the chunk's cells would start if they went back to address 0.
inline Cell& cellAt(uint64_t origin, uint64_t address) {
  return *reinterpret_cast<Cell*>(origin + 2 * (address & ~uint64_t{7}) +
                                  (address & 4) * (kOddCells / 4));
}

// Lines of one chunk in which a site needs no check but that for races, for the rest of the kernel.
struct Window {
  static constexpr size_t kCount = 256;  // of a host thread, by the sites' numbers
  static constexpr uint64_t kLineBytes = 64;

  uint64_t first_key;
  uint64_t lines;
  uint64_t origin;

  static size_t indexOf(uint32_t site_flags) {
    return (site_flags & Site::kNumber) >> Site::kCountShift;
  }
  static uint64_t keyOf(uint32_t site_flags, uint64_t address) {
    return (uint64_t{site_flags} >> Site::kCountShift << 42) + address / kLineBytes;
  }
  bool holds(uint32_t site_flags, uint64_t address) const {
    return keyOf(site_flags, address) - first_key < lines;
  }
};

// Where a kernel's thread is. As long as it only moves from one iteration of a loop to the next,
// it can keep that up to date by itself.
struct Position {
  Label label = 0;  // zero while its accesses are left to the library, or not checked
  Label without_iteration = 0;
  Label iteration_factor = 0;  // has the lowest bit of each unit that the iteration is
  uint64_t iteration = 0;
  Step repeats = Step::TeamBegins;  // that one never does
};

}  // namespace ferry::abi::check
