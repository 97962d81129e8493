// Loops whose iterations wait for chosen earlier ones: ordered(N) with depend or doacross clauses.
#include <optional>

#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {
namespace {

// The front ends number each dimension from zero, and give its length as the upper bound.
uint64_t extent(const Dimension& dimension) { return dimension.upper - dimension.lower + 1; }

// Nothing for an iteration outside the loop nest, which nobody has to wait for.
std::optional<uint64_t> bitOf(const Doacross& nest, const int64_t* iteration) {
  uint64_t bit = 0;
  for (const Dimension& dimension : nest.dimensions) {
    uint64_t offset = *iteration++ - dimension.lower;
    if (offset >= extent(dimension) - 1) return std::nullopt;
    bit = bit * extent(dimension) + offset;
  }
  return bit;
}

void begin(Place, Unused, int32_t rank, const Dimension* dimensions) {
  Thread& thread = currentThread();
  if (thread.team.size == 1) return;
  thread.doacross.dimensions.assign(dimensions, dimensions + rank);
  uint64_t bits = 1;
  for (const Dimension& dimension : thread.doacross.dimensions) bits *= extent(dimension);
  thread.doacross.shared = &joinSharedLoop(thread, bits);
}

void wait(Place, Unused, const int64_t* iteration) {
  Thread& thread = currentThread();
  if (!thread.doacross.shared) return;
  std::optional<uint64_t> bit = bitOf(thread.doacross, iteration);
  if (!bit) return;
  std::atomic<uint64_t>& word = thread.doacross.shared->posted[*bit / 64];
  thread.team.changes.waitUntil([&] { return word >> (*bit % 64) & 1; });
}

void post(Place, Unused, const int64_t* iteration) {
  Thread& thread = currentThread();
  if (!thread.doacross.shared) return;
  std::optional<uint64_t> bit = bitOf(thread.doacross, iteration);
  if (!bit) return;
  thread.doacross.shared->posted[*bit / 64] |= uint64_t{1} << (*bit % 64);
  thread.team.changes.bump();
}

void end(Place, Unused) {
  Thread& thread = currentThread();
  if (thread.doacross.shared) leaveSharedLoop(thread, *thread.doacross.shared);
  thread.doacross.shared = nullptr;
}

}  // namespace

EntryPoints doacrossEntryPoints() {
  return {{"__kmpc_doacross_init", begin},
          {"__kmpc_doacross_wait", wait},
          {"__kmpc_doacross_post", post},
          {"__kmpc_doacross_fini", end}};
}

}  // namespace ferry::backends::cpu
