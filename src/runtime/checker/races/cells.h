// Races inside a kernel, found in the cells of abi/race_cells.h.
#pragma once

#include <array>
#include <atomic>

#include "runtime/checker/races/threads.h"

namespace ferry::checker {

enum class Sharing {
  AllTeams,
  OneTeam,
  OneThread,  // with its tasks and nested regions
  // A scalar that OpenMP shares, though Clang hands each thread a copy. The address stands for it.
  CopiedScalar,
};

void startCells();
// Each kernel starts with no history. Returns its bits of a label.
Label nextKernel();
void forgetAccesses(Range range);

void checkForRace(const Thread& thread, const Access& access, Sharing sharing);

namespace cells {

using abi::check::Cell;
using abi::check::kChunkBytes;

// With a little more than they need, the cells of different arrays fall in different cache sets.
inline constexpr size_t kChunkStride = kChunkBytes / 8 * sizeof(Cell) + 1088;

inline constinit uint32_t* table = nullptr;
inline constinit Address chunks = 0;
inline constinit std::array<std::atomic<const Site*>, 256> sites{};

inline std::atomic_ref<uint32_t> tableEntry(Address address) {
  return std::atomic_ref(table[address / kChunkBytes % abi::check::kChunkCount]);
}

inline uint64_t originOf(uint32_t chunk, Address address) {
  return chunks + chunk * kChunkStride - 2 * (address - address % kChunkBytes);
}

inline std::atomic<const Site*>& siteOf(Label of) { return sites[abi::check::Window::indexOf(of)]; }

// Does what checkForRace would for a whole cell that all teams share, if nothing can clash.
inline bool recordQuickly(Label thread, Address address, const Site& site) {
  uint32_t chunk = tableEntry(address).load(std::memory_order_relaxed);
  return chunk != 0 && siteOf(site.flags).load(std::memory_order_relaxed) == &site &&
         abi::check::cellAt(originOf(chunk, address), address).recordQuickly(thread, site.flags);
}

// After that has worked, lets the site do the same by itself near this address.
void openWindow(Address address, const Site& site);

}  // namespace cells
}  // namespace ferry::checker
