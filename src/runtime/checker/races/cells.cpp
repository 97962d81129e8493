#include "runtime/checker/races/cells.h"

#include <sys/mman.h>

#include <mutex>

#include "runtime/checker/launch.h"
#include "runtime/checker/memory/shadow.h"
#include "runtime/checker/races/history.h"
#include "runtime/checker/races/locks.h"
#include "runtime/checker/races/nesting.h"
#include "runtime/checker/report/explain_race.h"
#include "support/system_pages.h"

namespace ferry::checker {
namespace {

using namespace cells;
using namespace abi::check::label;
using abi::check::kOddCells;

constexpr uint32_t kMostChunks = 1 << 22;
static_assert(kMostChunks * kChunkStride <= kOddCells);

constinit ForkSafe<> chunk_mutex;
constinit uint32_t used_chunks = 1;
// The worksharing loop in which each of cells::sites was last reached.
constinit std::array<std::atomic<uint32_t>, sites.size()> loops{};

std::atomic<uint32_t>& loopOf(Label of) { return loops[abi::check::Window::indexOf(of)]; }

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

// One access to one cell.
struct Probe {
  const Thread& thread;
  const Access& access;
  Sharing sharing;
  Address address;
  Label now;

  bool mayClashWith(Label old) const {
    return (old & now & kBytes) && !(old & now & kAtomic) && !thread.after_acquire;
  }
};

void report(const Probe& probe, Label old, const Site& other, bool other_wrote,
            Race::Between between, bool across_teams) {
  const Site& site = *probe.access.site;
  if (probe.sharing == Sharing::CopiedScalar && !currentLaunch().isImplicitScalar(site.variable))
    return;
  if (!isFirstFault(&site)) return;
  const Thread& thread = probe.thread;
  submit(explainRace({.access = probe.access,
                      .other = other,
                      .other_wrote = other_wrote,
                      .between = between,
                      .across_teams = across_teams,
                      .locked = (probe.now & kLocked) != 0,
                      .other_locked = (old & kLocked) != 0,
                      .in_one_loop = (thread.loop != 0 || thread.nested_iteration != 0) &&
                                     thread.loop == loopOf(old),
                      .on_copied_scalar = probe.sharing == Sharing::CopiedScalar}));
}

Race::Between unitsOf(const Thread& thread, Relation relation) {
  return thread.inIteration()              ? Race::Between::Iterations
         : relation == Relation::OtherTeam ? Race::Between::Teams
                                           : Race::Between::Threads;
}

void checkAgainst(Label old, bool old_wrote, const Probe& probe) {
  Relation relation = relate(old, probe.now, probe.sharing);
  if (relation == Relation::Ordered || !probe.mayClashWith(old)) return;
  bool across_teams = relation == Relation::OtherTeam;
  // The history knows when a locked access was made.
  locks::Horizon horizon = probe.thread.horizon;
  if (!across_teams && (old & kLocked ? !horizon.empty() : locks::mayBeWithin(old, horizon)))
    return;
  Race::Between between = across_teams && (old & probe.now & kLocked)
                              ? Race::Between::Teams
                              : unitsOf(probe.thread, relation);
  report(probe, old, *siteOf(old).load(), old_wrote, between, across_teams);
}

std::optional<Race::Between> rivalry(const history::Record& old, const Probe& probe) {
  const Thread& thread = probe.thread;
  if (old.label == 0 || locks::mayBeWithin(old.label, old.time, thread.horizon))
    return std::nullopt;
  if (probe.sharing != Sharing::OneThread && (old.label & kLocked) &&
      relate(old.label, probe.now, probe.sharing) == Relation::OtherThread)
    return unitsOf(thread, Relation::OtherThread);
  if (!old.strand.node || !thread.node) return std::nullopt;
  switch (strands::compare(old.strand, thread.strand(), probe.address)) {
    case strands::Rivals::None: return std::nullopt;
    case strands::Rivals::Tasks: return Race::Between::Tasks;
    case strands::Rivals::TaskAndCreator: return Race::Between::TaskAndCreator;
    case strands::Rivals::Threads: return Race::Between::Threads;
    case strands::Rivals::Iterations: return Race::Between::Iterations;
  }
  return std::nullopt;
}

void checkHistory(const Probe& probe) {
  const Thread& thread = probe.thread;
  bool records = thread.held_locks > 0 || thread.node, writes = probe.access.site->writes();
  if (!records && thread.horizon.empty()) return;
  history::Record write, read;
  if (history::Visit visit(probe.address, records); history::Entry* entry = visit.entry()) {
    write = entry->write;
    read = entry->read;
    // A reader that this one is not ordered with is the likelier to clash with what it does next.
    if (records && (writes || !rivalry(read, probe)))
      (writes ? entry->write : entry->read) = {probe.now, probe.access.site, locks::now(),
                                               thread.strand()};
  }
  auto check = [&](const history::Record& old, bool old_wrote) {
    if (!probe.mayClashWith(old.label)) return;
    if (std::optional<Race::Between> between = rivalry(old, probe))
      report(probe, old.label, *old.site, old_wrote, *between, false);
  };
  check(write, true);
  if (writes) check(read, false);
}

// One label stands for all readers. Once it says "several" it stays as it is, so data that every
// thread reads costs no more writes.
Label withReader(Label old, Label now, Sharing sharing) {
  Relation relation = relate(old, now, sharing);
  if (relation == Relation::Ordered) return now;
  old |= relation == Relation::OtherTeam ? kTeamUnit | kThreadUnit : kThreadUnit;
  return old & (now | ~(kBytes | kAtomic | kLocked));
}

void checkCell(const Probe& probe) {
  Cell& cell = cellAt(probe.address);
  Label read = cell.read.load(std::memory_order_relaxed);
  checkAgainst(cell.write.load(std::memory_order_relaxed), true, probe);
  if (probe.access.site->writes()) {
    checkAgainst(read, false, probe);
    cell.write.store(probe.now, std::memory_order_relaxed);
  } else if (Label merged = withReader(read, probe.now, probe.sharing); merged != read) {
    cell.read.store(merged, std::memory_order_relaxed);
  }
}

}  // namespace

void startCells() {
  constexpr size_t kTableBytes = abi::check::kChunkCount * sizeof(uint32_t);
  table = static_cast<uint32_t*>(shadow::reserve(kTableBytes));
  void* space = shadow::reserve(2 * kOddCells);
  chunks = addressOf(space);
  // With pages of 64 KiB, a huge one would be 512 MiB to clear.
  madvise(space, 2 * kOddCells, systemPageBytes() < 64 << 10 ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  madvise(table, kTableBytes, MADV_NOHUGEPAGE);
  history::start();
}

Label nextKernel() {
  static constinit uint8_t kernel = 0;
  locks::beginKernel();
  nesting::forgetAll();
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
  history::forget(range);
  for (Address address = range.begin / 4 * 4; table && address < range.end(); address += 4) {
    Cell& cell = cellAt(address);
    cell.write.store(0, std::memory_order_relaxed);
    cell.read.store(0, std::memory_order_relaxed);
  }
}

void checkForRace(const Thread& thread, const Access& access, Sharing sharing) {
  if (thread.identity == 0) return;
  Label now = thread.currentLabel() | (access.site->flags & (kAtomic | kSite));
  if (siteOf(now).load(std::memory_order_relaxed) != access.site)
    siteOf(now).store(access.site, std::memory_order_relaxed);
  if (loopOf(now).load(std::memory_order_relaxed) != thread.loop) loopOf(now) = thread.loop;
  Range range = access.range;
  // A scalar is known by its first cell.
  if (!(access.site->flags & Site::kBulk)) range.bytes = std::min(range.bytes, 4 - range.begin % 4);
  for (Address address = range.begin; address < range.end();) {
    size_t size = std::min(4 - address % 4, range.end() - address);
    Label bytes = ((Label{1} << size) - 1) << (address % 4 + kBytesShift);
    Probe probe{thread, access, sharing, address, now | bytes};
    if (sharing != Sharing::OneThread) checkCell(probe);
    checkHistory(probe);
    address += size;
  }
}

}  // namespace ferry::checker
