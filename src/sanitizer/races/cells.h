// Races inside a kernel. Every four bytes have a cell that holds who last wrote and who has read
// them. The check runs for every access, so its usual path is inline.
#pragma once

#include <array>
#include <atomic>

#include "sanitizer/races/threads.h"

namespace ferry::sanitizer {

enum class Sharing {
  AllTeams,
  OneTeam,
  // A scalar that OpenMP shares, though Clang hands each thread a copy. The address stands for it.
  CopiedScalar,
};

void startCells();
// Each kernel starts with no history. Returns its bits of a label.
Label nextKernel();
void forgetAccesses(Range range);

void checkForRace(const Thread& thread, const Access& access, Sharing sharing);

namespace cells {

using abi::check::kChunkBytes;

struct Cell {
  std::atomic<Label> write;
  std::atomic<Label> read;
};

inline constexpr size_t kCellsInChunk = kChunkBytes / 4;

inline constinit uint32_t* table = nullptr;
inline constinit Cell* chunks = nullptr;
inline constinit std::array<std::atomic<const Site*>, 256> sites{};

inline std::atomic_ref<uint32_t> tableEntry(Address address) {
  return std::atomic_ref(table[address / kChunkBytes % abi::check::kChunkCount]);
}

// Even and odd cells lie apart, so that an array of doubles touches only half of them.
inline Cell& cellIn(uint32_t chunk, Address address) {
  size_t index = address % kChunkBytes / 4;
  return chunks[chunk * kCellsInChunk + index % 2 * (kCellsInChunk / 2) + index / 2];
}

inline std::atomic<const Site*>& siteOf(Label of) { return sites[(of & label::kSite) >> 8]; }

// Does what checkForRace would for a whole cell that all teams share, if nothing can clash.
inline bool recordQuickly(Label thread, Address address, const Site& site) {
  using namespace label;
  uint32_t chunk = tableEntry(address).load(std::memory_order_relaxed);
  Label now = thread | (site.flags & (kAtomic | kSite)) | kBytes;
  if (chunk == 0 || siteOf(now).load(std::memory_order_relaxed) != &site) return false;
  Cell& cell = cellIn(chunk, address);
  Label write = cell.write.load(std::memory_order_relaxed);
  Label read = cell.read.load(std::memory_order_relaxed);
  auto is_old_or_own = [&](Label other) {
    return ((other ^ now) & kKernel) != 0 || ((other ^ now) & (kTeamUnit | kThreadUnit)) == 0;
  };
  if (!is_old_or_own(write)) return false;
  if (is_old_or_own(read)) {
    (site.writes() ? cell.write : cell.read).store(now, std::memory_order_relaxed);
    return true;
  }
  if (site.writes() || ((read ^ now) & kTeamUnit) == 0 || (read & (kAtomic | kLocked)) != 0)
    return false;
  if ((read & kTeamUnit) != kTeamUnit)
    cell.read.store(read | kTeamUnit | kThreadUnit, std::memory_order_relaxed);
  return true;
}

}  // namespace cells
}  // namespace ferry::sanitizer
