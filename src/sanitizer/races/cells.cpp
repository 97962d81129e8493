#include "sanitizer/races/cells.h"

#include <sys/mman.h>

#include <mutex>

#include "sanitizer/launch.h"
#include "sanitizer/memory/shadow.h"
#include "sanitizer/report/explain.h"

namespace ferry::sanitizer {
namespace {

using namespace cells;
using namespace abi::check::label;
using abi::check::kOddCells;

constexpr uint32_t kMostChunks = 1 << 22;
static_assert(kMostChunks * kChunkStride <= kOddCells);

constinit ForkSafe<> chunk_mutex;
constinit uint32_t used_chunks = 1;

uint32_t addChunk(Address address) {
  std::scoped_lock lock(chunk_mutex);
  if (tableEntry(address) != 0) return tableEntry(address);
  if (used_chunks == kMostChunks)
    fail("the race check follows at most 256 GiB; set FERRY_SANITIZE=detect_races=0");
  return tableEntry(address) = used_chunks++;
}

Cell& cellAt(Address address) {
  uint32_t chunk = tableEntry(address).load(std::memory_order_relaxed);
  return abi::check::cellAt(originOf(chunk != 0 ? chunk : addChunk(address), address), address);
}

enum class Relation { Ordered, OtherTeam, OtherThread };

Relation relate(Label old, Label now, Sharing sharing) {
  Label differences = old ^ now;
  if ((differences & kKernel) || !(old & now & kBytes)) return Relation::Ordered;
  if (sharing != Sharing::OneTeam && (differences & kTeamUnit)) return Relation::OtherTeam;
  bool same_phase = !(differences & kPhase) && (now & kPhase) != kPhase;
  return same_phase && (differences & kThreadUnit) ? Relation::OtherThread : Relation::Ordered;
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

void checkAgainst(Label old, bool old_wrote, Label now, const Thread& thread, const Access& access,
                  Sharing sharing) {
  Relation relation = relate(old, now, sharing);
  bool both_locked = old & now & kLocked;
  if (relation == Relation::Ordered || (old & now & kAtomic) || thread.after_acquire) return;
  if (relation == Relation::OtherThread && (both_locked || thread.after_lock)) return;
  const Site& site = *access.site;
  if (sharing == Sharing::CopiedScalar && !currentLaunch().isImplicitScalar(site.variable)) return;
  if (!isFirstFault(&site)) return;

  const Site& other = *siteOf(old).load();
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

// One label stands for all readers. Once it says "several" it stays as it is, so data that every
// thread reads costs no more writes.
Label withReader(Label old, Label now, Sharing sharing) {
  Relation relation = relate(old, now, sharing);
  if (relation == Relation::Ordered) return now;
  old |= relation == Relation::OtherTeam ? kTeamUnit | kThreadUnit : kThreadUnit;
  return old & (now | ~(kBytes | kAtomic | kLocked));
}

void checkCell(const Thread& thread, const Access& access, Sharing sharing, Cell& cell, Label now) {
  Label read = cell.read.load(std::memory_order_relaxed);
  checkAgainst(cell.write.load(std::memory_order_relaxed), true, now, thread, access, sharing);
  if (access.site->writes()) {
    checkAgainst(read, false, now, thread, access, sharing);
    cell.write.store(now, std::memory_order_relaxed);
  } else if (Label merged = withReader(read, now, sharing); merged != read) {
    cell.read.store(merged, std::memory_order_relaxed);
  }
}

}  // namespace

void startCells() {
  constexpr size_t kTableBytes = abi::check::kChunkCount * sizeof(uint32_t);
  table = static_cast<uint32_t*>(shadow::reserve(kTableBytes));
  void* space = shadow::reserve(2 * kOddCells);
  chunks = addressOf(space);
  madvise(space, 2 * kOddCells, MADV_HUGEPAGE);
  madvise(table, kTableBytes, MADV_NOHUGEPAGE);
}

Label nextKernel() {
  static constinit uint8_t kernel = 0;
  if (++kernel == 0) {
    kernel = 1;
    for (Address half : {chunks, chunks + kOddCells})
      madvise(reinterpret_cast<void*>(half), used_chunks * kChunkStride, MADV_DONTNEED);
  }
  return Label{kernel} << kKernelShift;
}

// A chunk of mixed states has to be searched, which is not worth doing at every access.
void cells::openWindow(Address address, const Site& site) {
  using abi::check::Window;
  constexpr unsigned kAccessesPerSearch = 256;
  static constinit thread_local unsigned accesses = 0;
  Range range{address - address % kChunkBytes, kChunkBytes};
  if (shadow::tableEntry(address).load(std::memory_order_relaxed) >= shadow::kUniformEntries) {
    if (++accesses % kAccessesPerSearch != 0) return;
    range = {address, shadow::runLength({address, range.end() - address})};
  }
  uint64_t first = Window::keyOf(site.flags, range.begin + Window::kLineBytes - 1);
  windows()[Window::indexOf(site.flags)] = {
      first, std::max(Window::keyOf(site.flags, range.end()), first) - first,
      originOf(tableEntry(address).load(std::memory_order_relaxed), address)};
}

void forgetAccesses(Range range) {
  for (Address address = range.begin / 4 * 4; table && address < range.end(); address += 4) {
    Cell& cell = cellAt(address);
    cell.write.store(0, std::memory_order_relaxed);
    cell.read.store(0, std::memory_order_relaxed);
  }
}

void checkForRace(const Thread& thread, const Access& access, Sharing sharing) {
  if (thread.label == 0) return;
  Label now = thread.label | (access.site->flags & (kAtomic | kSite));
  if (siteOf(now).load(std::memory_order_relaxed) != access.site)
    siteOf(now).store(access.site, std::memory_order_relaxed);
  Range range = access.range;
  // A scalar is known by its first cell.
  if (!(access.site->flags & Site::kBulk)) range.bytes = std::min(range.bytes, 4 - range.begin % 4);
  for (Address address = range.begin; address < range.end();) {
    size_t size = std::min(4 - address % 4, range.end() - address);
    Label bytes = ((Label{1} << size) - 1) << (address % 4 + kBytesShift);
    checkCell(thread, access, sharing, cellAt(address), now | bytes);
    address += size;
  }
}

}  // namespace ferry::sanitizer
