#include "sanitizer/races/cells.h"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <bit>
#include <mutex>

#include "sanitizer/launch.h"
#include "sanitizer/memory/shadow.h"
#include "sanitizer/report/explain.h"

namespace ferry::sanitizer {
namespace {

using abi::check::kChunkBytes;
using abi::check::kChunkCount;

// Units are hashed. Two that collide look like one, which can hide a race but never invent one.
struct Label {
  uint64_t kernel : 8;  // 0 for no access
  uint64_t phase : 16;
  uint64_t team_unit : 13;
  uint64_t thread_unit : 13;
  uint64_t site : 8;
  uint64_t bytes : 4;  // which of the cell's four
  uint64_t atomic : 1;
  uint64_t locked : 1;
};

constexpr uint64_t kSeveralUnits = (1 << 13) - 1;
constexpr uint64_t kPhaseUnknown = (1 << 16) - 1;

struct Cell {
  std::atomic<Label> write;
  std::atomic<Label> read;
};

constexpr size_t kCellsInChunk = kChunkBytes / 4;
constexpr uint32_t kMostChunks = 1 << 22;

struct Cells {
  uint32_t* table = nullptr;
  Cell* chunks = nullptr;
  uint8_t kernel = 0;
  std::array<std::atomic<const Site*>, 256> sites{};  // by a label's `site`
  alignas(64) std::mutex mutex;
  uint32_t used = 1;
};

constinit Cells cells;

std::atomic_ref<uint32_t> tableEntry(Address address) {
  return std::atomic_ref(cells.table[address / kChunkBytes % kChunkCount]);
}

[[gnu::noinline]] uint32_t addChunk(Address address) {
  std::scoped_lock lock(cells.mutex);
  if (tableEntry(address) != 0) return tableEntry(address);
  if (cells.used == kMostChunks)
    fail("the race check follows at most 256 GiB; set FERRY_SANITIZE=detect_races=0");
  return tableEntry(address) = cells.used++;
}

// Even and odd cells lie apart, so that an array of doubles touches only half of them.
Cell& cellAt(Address address) {
  uint32_t chunk = tableEntry(address).load(std::memory_order_relaxed);
  if (chunk == 0) [[unlikely]]
    chunk = addChunk(address);
  size_t index = address % kChunkBytes / 4;
  return cells.chunks[chunk * kCellsInChunk + index % 2 * (kCellsInChunk / 2) + index / 2];
}

// Never kSeveralUnits, and different for neighbours.
uint64_t hashed(uint32_t unit) { return uint64_t{unit * 0x9e3779b1U} * kSeveralUnits >> 32; }

Label labelOf(const Thread& thread, const Site& site) {
  uint64_t slot = addressOf(&site) / sizeof(Site) % cells.sites.size();
  if (cells.sites[slot].load(std::memory_order_relaxed) != &site) [[unlikely]]
    cells.sites[slot].store(&site, std::memory_order_relaxed);
  return {.kernel = cells.kernel,
          .phase = std::min<uint64_t>(thread.phase, kPhaseUnknown),
          .team_unit = hashed(thread.team_unit),
          .thread_unit = hashed(thread.thread_unit),
          .site = slot,
          .atomic = (site.flags & Site::kAtomic) != 0,
          .locked = thread.locks > 0};
}

enum class Relation { Ordered, OtherTeam, OtherThread };

Relation relate(Label old, Label now, Sharing sharing) {
  if (sharing != Sharing::OneTeam && old.team_unit != now.team_unit) return Relation::OtherTeam;
  bool same_phase = old.phase == now.phase && now.phase != kPhaseUnknown;
  return same_phase && old.thread_unit != now.thread_unit ? Relation::OtherThread
                                                          : Relation::Ordered;
}

std::string fixFor(const Access& access, const Site& other, const Naming& naming,
                   bool both_locked) {
  std::string name = naming.variable.empty() ? "NAME" : naming.variable;
  if (both_locked)
    return fmt::format(
        "use `atomic` or `reduction(+: {})`: a `critical` or a lock holds only within one team",
        name);
  // `a[i] += x` reads and writes at one place.
  bool updates = access.site->line == other.line && access.site->column == other.column &&
                 access.site->writes() != other.writes();
  if (updates) return fmt::format("add `reduction(+: {})`, or use `atomic`", name);
  if (naming.part == name || naming.variable.empty())
    return fmt::format(
        "add `private({0})` if it is a temporary, `reduction(+: {0})` if it is a total, or use "
        "`atomic`",
        name);
  if (access.site->writes() && other.writes())
    return "give each iteration or thread elements of its own, or use `atomic`";
  return "write to another array than the one that is read, use `atomic`, or order the accesses "
         "with a barrier or a new kernel";
}

[[gnu::noinline]] void conflict(const Thread& thread, const Access& access, Sharing sharing,
                                Label old, Label now, bool old_wrote) {
  Relation relation = relate(old, now, sharing);
  bool both_locked = old.locked && now.locked;
  if ((old.atomic && now.atomic) || thread.after_acquire) return;
  if (relation == Relation::OtherThread && (both_locked || thread.after_lock)) return;
  const Site& site = *access.site;
  if (sharing == Sharing::CopiedScalar && !currentLaunch().isImplicitScalar(site.variable)) return;
  if (!isFirstFault(&site)) return;

  const Site& other = *cells.sites[old.site].load();
  Naming naming = nameAccess(access);
  Report report = reportAt(kDataRace, site);
  report.variable = naming.variable;
  report.message =
      fmt::format("this {} of {} is not ordered with a {} by another {}",
                  site.writes() ? "write" : "read", naming.part, old_wrote ? "write" : "read",
                  both_locked                       ? "team"
                  : thread.inIteration()            ? "iteration"
                  : relation == Relation::OtherTeam ? "team"
                                                    : "thread");
  report.notes.push_back({locationOf(other), "the other access is here"});
  if (naming.origin) report.notes.push_back(*naming.origin);
  report.fix = fixFor(access, other, naming, both_locked);
  submit(report);
}

bool clashes(Label old, Label now, Sharing sharing) {
  return old.kernel == now.kernel && (old.bytes & now.bytes) != 0 &&
         relate(old, now, sharing) != Relation::Ordered;
}

// One label stands for all readers. Once it says "several" it stays as it is, so data that every
// thread reads costs no more writes.
Label withReader(Label old, Label now, Sharing sharing) {
  if (!clashes(old, now, sharing)) return now;
  if (relate(old, now, sharing) == Relation::OtherTeam) old.team_unit = kSeveralUnits;
  old.thread_unit = kSeveralUnits;
  old.bytes &= now.bytes;
  old.atomic &= now.atomic;
  old.locked &= now.locked;
  return old;
}

[[gnu::always_inline]] inline void checkCell(const Thread& thread, const Access& access,
                                             Sharing sharing, Cell& cell, Label now) {
  Label write = cell.write.load(std::memory_order_relaxed);
  Label read = cell.read.load(std::memory_order_relaxed);
  if (clashes(write, now, sharing)) [[unlikely]]
    conflict(thread, access, sharing, write, now, true);
  if (access.site->writes()) {
    if (clashes(read, now, sharing)) [[unlikely]]
      conflict(thread, access, sharing, read, now, false);
    cell.write.store(now, std::memory_order_relaxed);
  } else if (Label merged = withReader(read, now, sharing);
             std::bit_cast<uint64_t>(merged) != std::bit_cast<uint64_t>(read)) {
    cell.read.store(merged, std::memory_order_relaxed);
  }
}

}  // namespace

void startCells() {
  cells.table = static_cast<uint32_t*>(shadow::reserve(kChunkCount * sizeof(uint32_t)));
  cells.chunks = static_cast<Cell*>(shadow::reserve(kMostChunks * kCellsInChunk * sizeof(Cell)));
  madvise(cells.table, kChunkCount * sizeof(uint32_t), MADV_NOHUGEPAGE);
}

void nextKernel() {
  if (++cells.kernel != 0) return;
  cells.kernel = 1;
  madvise(cells.chunks, cells.used * kCellsInChunk * sizeof(Cell), MADV_DONTNEED);
}

void forgetAccesses(Range range) {
  for (Address address = range.begin / 4 * 4; cells.table && address < range.end(); address += 4) {
    Cell& cell = cellAt(address);
    cell.write.store({}, std::memory_order_relaxed);
    cell.read.store({}, std::memory_order_relaxed);
  }
}

void checkForRace(const Thread& thread, const Access& access, Sharing sharing) {
  Label now = labelOf(thread, *access.site);
  Range range = access.range;
  // A scalar is known by its first cell.
  if (!(access.site->flags & Site::kBulk)) range.bytes = std::min(range.bytes, 4 - range.begin % 4);
  for (Address address = range.begin; address < range.end();) {
    size_t size = std::min(4 - address % 4, range.end() - address);
    now.bytes = ((1U << size) - 1) << address % 4;
    checkCell(thread, access, sharing, cellAt(address), now);
    address += size;
  }
}

}  // namespace ferry::sanitizer
