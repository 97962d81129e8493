#include "runtime/checker/memory/coherence.h"

#include <utility>

namespace ferry::checker {
namespace {

using namespace shadow;

struct Books {
  ForkSafe<> mutex;
  std::deque<std::shared_ptr<Block>> quarantine;
  size_t quarantined_bytes = 0;
  std::vector<std::shared_ptr<Mapping>> unsettled;
};

// Calls visit(mapping, part) for each live mapping of a host range, on every device.
template <typename Visit>
void forEachMapping(Range on_host, Visit visit) {
  DeviceData& data = deviceData();
  for (int device = 0; device < data.device_count; device++) {
    Mapping* whole = data.by_host[device].find(on_host.begin);
    if (whole && on_host.end() <= whole->host.end()) {
      visit(*whole, on_host);
      continue;
    }
    for (const auto& [part, mapping] : data.by_host[device].overlapping(on_host))
      visit(*mapping, part);
  }
}

[[gnu::noinline]] void noteSpoiledHost(Mapping& mapping) {
  if (mapping.unremembered.exchange(true)) return;
  mapping.spoiled_host = true;
  mapping.forgiven_from = UINTPTR_MAX;
  auto& books = lasting<Books>();
  for (const auto& [part, shared] : deviceData().by_device.overlapping({mapping.device, 1})) {
    deviceData().culprits.assign(mapping.host, shared);
    std::scoped_lock lock(books.mutex);
    books.unsettled.push_back(shared);
  }
}

void spoilHost(Mapping& mapping, Range on_host, uint8_t state) {
  if (!mapping.unremembered.load(std::memory_order_relaxed)) noteSpoiledHost(mapping);
  // Untracked bytes were freed while they were mapped, and may be something else's by now.
  forEachRun(on_host, [&](Range run, uint8_t old) {
    if (old != kUntracked) fill(run, state);
  });
}

void makeDevicesStale(Range on_host, const Site* site, const Mapping* except) {
  forEachMapping(on_host, [&](Mapping& mapping, Range part) {
    if (&mapping == except) return;
    forEachRun(mapping.onDevice(part), [&](Range run, uint8_t state) {
      if (state != kUninitialized) fill(run, mapping.staleBy(site, true));
    });
  });
}

void release(const Block& block) {
  Range whole{block.range.begin, block.range.bytes + block.guard};
  for (const auto& [part, current] : deviceData().blocks.overlapping(whole)) {
    if (current.get() != &block) continue;
    deviceData().blocks.erase(part);
    fill(part, kUntracked);
  }
}

size_t weightOf(const Block& block) { return block.range.bytes + block.guard; }

}  // namespace

void addBlock(const std::shared_ptr<Block>& block, uint8_t state) {
  deviceData().blocks.assign({block->range.begin, weightOf(*block)}, block);
  fill(block->range, state);
  fill({block->range.end(), block->guard}, kUninitialized);
}

void freeBlock(Address begin, const SourceLocation& where) {
  auto found = deviceData().blocks.overlapping({begin, 1});
  if (found.empty()) return;
  std::shared_ptr<Block> block = found.front().second;
  block->freed_at = where;
  block->freed = true;
  fill(block->range, kUninitialized);

  // Half of what the runtime holds back, so that these are all still device memory.
  auto& books = lasting<Books>();
  std::scoped_lock lock(books.mutex);
  books.quarantine.push_back(block);
  books.quarantined_bytes += weightOf(*block);
  while (books.quarantine.size() > 1 && books.quarantined_bytes > kQuarantineBytes / 2) {
    books.quarantined_bytes -= weightOf(*books.quarantine.front());
    release(*books.quarantine.front());
    books.quarantine.pop_front();
  }
}

void addMapping(const std::shared_ptr<Mapping>& mapping) {
  DeviceData& data = deviceData();
  forEachRun(mapping->host, [&](Range run, uint8_t state) {
    if (state == kUntracked) fill(run, kHostOwned);
    if (!isStale(state) || mapping->spoiled_host) return;
    if (const Mapping* earlier = data.culprits.find(run.begin)) mapping->inherit(*earlier);
    mapping->spoiled_host = true;
  });
  data.by_host[mapping->origin->device].assign(mapping->host, mapping);
  data.by_device.assign(mapping->onDevice(mapping->host), mapping);
}

void removeMapping(int device, Address host) {
  DeviceData& data = deviceData();
  for (const auto& [first_byte, mapping] : data.by_host[device].overlapping({host, 1})) {
    mapping->live = false;
    data.by_host[device].erase(mapping->host);
    data.by_device.erase(mapping->onDevice(mapping->host));
    bool still_matters = false;
    forEachMapping(mapping->host,
                   [&](Mapping& /*other*/, Range /*part*/) { still_matters = true; });
    forEachRun(mapping->host,
               [&](Range /*run*/, uint8_t state) { still_matters |= isInvalid(state); });
    if (still_matters) continue;
    fill(mapping->host, kUntracked);
    data.culprits.erase(mapping->host);
  }
}

void writeOnHost(Range range, const Site* site) {
  forEachRun(range, [&](Range run, uint8_t state) {
    if (!(state & kHostWriteCalls)) return;
    makeDevicesStale(run, site, nullptr);
    fill(run, kHostOwned);
  });
}

void writeOnDevice(Range range, const Site* site) {
  fill(range, kDeviceOwned);
  if (Mapping* mapping = deviceData().by_device.find(range.begin);
      mapping && !mapping->is_descriptor)
    spoilHost(*mapping, mapping->onHost(range).within(mapping->host),
              mapping->staleBy(site, false));
}

void copyToDevice(Mapping& mapping, Range on_host, bool deliberate) {
  forEachRun(on_host, [&](Range run, uint8_t state) {
    bool carried = isInvalid(state) && !(deliberate && isStale(state));
    if (const Mapping* culprit = carried ? deviceData().culprits.find(run.begin) : nullptr)
      carried = !culprit->hostChanged(run);
    fill(mapping.onDevice(run), carried ? state : kDeviceShared);
    if (!carried) fill(run, kHostShared);
  });
}

void copyToHost(Mapping& mapping, Range on_host, bool deliberate) {
  forEachRun(mapping.onDevice(on_host), [&](Range run, uint8_t state) {
    if (isInvalid(state) && !(deliberate && isStale(state)))
      return spoilHost(mapping, mapping.onHost(run), state);
    if (state == kDeviceOwned) makeDevicesStale(mapping.onHost(run), nullptr, &mapping);
    fill(run, kDeviceShared);
    fill(mapping.onHost(run), kHostShared);
  });
}

void copyAnywhere(Range to, Address from, bool to_host) {
  if (!to_host) {
    if (!deviceData().blocks.find(to.begin)) return;
    writeOnDevice(to, nullptr);
  } else {
    writeOnHost(to, nullptr);
  }
  auto sources = deviceData().blocks.overlapping({from, 1});
  if (sources.empty()) return;
  std::shared_ptr<Mapping> record;
  forEachRun({from, to.bytes}, [&](Range run, uint8_t state) {
    if (state != kUninitialized) return;
    fill({run.begin - from + to.begin, run.bytes}, kUninitialized);
    if (to_host && !record)
      record = std::make_shared<Mapping>(to, from, sources.front().second->origin);
  });
  if (!record) return;
  record->live = false;
  record->unremembered = true;
  record->rememberHostBytes();
  deviceData().culprits.assign(to, record);
}

void settle(bool quiet) {
  auto& books = lasting<Books>();
  std::unique_lock lock(books.mutex);
  std::vector<std::shared_ptr<Mapping>> unsettled = std::exchange(books.unsettled, {});
  lock.unlock();
  for (const auto& mapping : unsettled) {
    mapping->rememberHostBytes();
    if (quiet && mapping->live) compact(mapping->onDevice(mapping->host));
  }
}

// Both sides then count as current, since which one is cannot be known.
void forgiveHostBytes(Range range) {
  forEachRun(range, [&](Range run, uint8_t state) {
    if (!isInvalid(state)) return;
    fill(run, kHostShared);
    forEachMapping(run, [](Mapping& mapping, Range part) {
      forEachRun(mapping.onDevice(part), [](Range there, uint8_t device_state) {
        if (device_state == kDeviceOwned) fill(there, kDeviceShared);
      });
    });
  });
}

void forgive(Address pointer) {
  if (const Block* block = deviceData().blocks.find(pointer)) {
    if (block->freed || !block->range.contains(pointer) || !isInvalid(at(pointer))) return;
    forEachRun({pointer, block->range.end() - pointer}, [](Range run, uint8_t state) {
      if (isInvalid(state)) fill(run, kDeviceShared);
    });
    return;
  }
  Mapping* culprit = deviceData().culprits.find(pointer);
  if (!culprit || pointer >= culprit->forgiven_from) return;
  Address end = std::min(culprit->host.end(), culprit->forgiven_from.exchange(pointer));
  forgiveHostBytes({pointer, end - pointer});
}

void forgetHostMemory(Range range) {
  if (DeviceData& data = deviceData();
      data.has_vouched && !data.in_place.overlapping(range).empty())
    data.in_place.erase(range);
  if (range.bytes == 0 || (at(range.begin) == kUntracked && runLength(range) == range.bytes))
    return;
  fill(range, kUntracked);
  deviceData().culprits.erase(range);
}

}  // namespace ferry::checker
