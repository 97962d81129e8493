#include "runtime/checker/memory/accesses.h"

#include <sys/mman.h>

#include <cstring>
#include <optional>

#include "runtime/checker/launch.h"
#include "runtime/checker/memory/coherence.h"
#include "runtime/checker/memory/host_objects.h"
#include "runtime/checker/races/tasks.h"
#include "runtime/checker/report/explain.h"
#include "support/system_pages.h"

namespace ferry::checker {
namespace {

using namespace shadow;

struct Invalid {
  Range range;
  uint8_t state;
};

// Padding is never written, and is copied along with its structure. So unwritten bytes count only
// when they are all that is read, or too many to be padding.
std::optional<Invalid> invalidPart(Range range) {
  constexpr size_t kMostPadding = 64;
  std::optional<Invalid> found;
  forEachRun(range, [&](Range run, uint8_t state) {
    bool unwritten =
        state == kUninitialized && (run.bytes == range.bytes || run.bytes > kMostPadding);
    if (!found && (unwritten || isStale(state))) found = {run, state};
  });
  return found;
}

Address valueAt(Address pointer) {
  Address value = 0;
  std::memcpy(&value, reinterpret_cast<void*>(pointer), sizeof value);
  return value;
}

// A program may attach a pointer by hand. Each side's copy of it is then right for that side.
bool holdsDevicePointer(const Mapping& mapping, Range on_host) {
  if (!mapping.live || on_host.bytes != sizeof(Address)) return false;
  return deviceData().blocks.find(valueAt(mapping.onDevice(on_host).begin)) != nullptr;
}

// The host may set an attached pointer to the value that it had, which leaves the device's right.
bool isStillAttached(Range on_device) {
  const Mapping* holder = deviceData().by_device.find(on_device.begin);
  if (!holder || on_device.bytes != sizeof(Address)) return false;
  Address host = valueAt(holder->onHost(on_device).begin);
  const Mapping* target = deviceData().by_host[holder->origin->device].find(host);
  return target && target->onDevice({host}).begin == valueAt(on_device.begin);
}

void readOnHost(const Access& access) {
  std::optional<Invalid> invalid = invalidPart(access.range);
  if (!invalid) return;
  const Mapping* culprit = deviceData().culprits.find(invalid->range.begin);
  if (!culprit) return;
  if (holdsDevicePointer(*culprit, invalid->range)) return fill(invalid->range, kHostOwned);
  // An element may have been given the value that it had; its neighbours tell too.
  constexpr size_t kNeighbours = 256;
  Range near = Range{invalid->range.begin, kNeighbours}.within(culprit->host);
  near.bytes = runLength(near);
  if (culprit->hostChanged(near) || culprit->hostChanged(invalid->range))
    return forgiveHostBytes({near.begin, std::max(near.bytes, invalid->range.bytes)});
  if (isFirstFault(access.site))
    submitAfterRaces(explainHostRead(access, invalid->range, invalid->state, *culprit));
}

void accessBlock(const Access& access, const Block& block) {
  bool inside = block.range.within(access.range).bytes == access.range.bytes;
  if (block.freed || !inside) {
    if (isFirstFault(access.site)) submit(explainStrayAccess(access, block));
  } else if (access.site->writes()) {
    writeOnDevice(access.range, access.site);
  } else if (std::optional<Invalid> invalid = invalidPart(access.range)) {
    if (isStale(invalid->state) && isStillAttached(invalid->range)) return;
    if (isFirstFault(access.site))
      submitAfterRaces(explainDeviceRead(access, invalid->range, invalid->state, block));
  }
}

bool isUnmappedPage(Address address) {
  thread_local Address last_mapped = UINTPTR_MAX;
  Address page = pageBelow(address);
  unsigned char resident = 0;
  if (page == last_mapped) return false;
  if (mincore(reinterpret_cast<void*>(page), 1, &resident) != 0) return true;
  last_mapped = page;
  return false;
}

bool isOwnStack(Address address) {
  constexpr size_t kNear = 256 << 10;
  Address frame = addressOf(__builtin_frame_address(0)), launcher = currentLaunch().launcher_frame;
  return address - frame < kNear && !(launcher > frame && address > launcher);
}

// An index can overshoot by more than the guard, or fall before the block.
const Block* blockMeantBy(Address address, Address base) {
  const Block* meant = currentLaunch().blockWithBase(base);
  if (!meant) meant = deviceData().blocks.find(base);
  return meant && !meant->freed && !meant->range.contains(address) ? meant : nullptr;
}

}  // namespace

void checkHostAccess(const Access& access) {
  if (at(access.range.begin) == kUntracked && runLength(access.range) == access.range.bytes) return;
  if (const Block* block = deviceData().blocks.find(access.range.begin)) {
    if (followsHostPointers(block->origin->device)) return accessBlock(access, *block);
    if (isFirstFault(access.site)) submit(explainHostOnDevice(access, *block));
  } else if (access.site->writes()) {
    writeOnHost(access.range, access.site);
  } else {
    readOnHost(access);
  }
}

bool checkDeviceAccess(const Access& access, Address base) {
  Address address = access.range.begin;
  uint8_t state = at(address);
  if (isKernelLocal(state)) return true;
  if (state == kUntracked && isOwnStack(address)) return false;

  const Launch& launch = currentLaunch();
  const Block* block = state == kUntracked ? nullptr : deviceData().blocks.find(address);
  if (block && !block->freed && block->range.contains(address)) {
    if (block->origin->device != launch.device && !launch.follows_host_pointers &&
        isFirstFault(access.site))
      submit(explainOtherDevice(access, *block, launch.device));
    accessBlock(access, *block);
    return true;
  }
  bool on_host = !block && (state != kUntracked || isHostMemory(address, launch.launcher_frame));
  if (on_host && (launch.follows_host_pointers || deviceData().in_place.find(address))) {
    if (state != kUntracked) checkHostAccess(access);
    return true;
  }
  if (const Block* meant = block || base != address ? blockMeantBy(address, base) : nullptr) {
    accessBlock(access, *meant);
  } else if (block = deviceData().blocks.find(address); block) {
    accessBlock(access, *block);
  } else if ((on_host || isUnmappedPage(address)) && isFirstFault(access.site)) {
    submit(explainHostPointer(access, on_host));
  }
  return false;
}

}  // namespace ferry::checker
