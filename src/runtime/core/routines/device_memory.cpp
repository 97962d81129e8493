#include "runtime/core/routines/device_memory.h"

#include <cstdlib>
#include <cstring>

namespace ferry::runtime {
namespace {

using events::DirectiveKind;
using events::Listener;
using mapping::Address;

Address address(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace

void* allocateOn(Device* device, size_t bytes, hal::MemoryKind kind, const CallSite& site) {
  if (bytes == 0) return nullptr;
  void* block = nullptr;
  if (!device)
    return posix_memalign(&block, hal::kAllocationAlignment, bytes) == 0 ? block : nullptr;
  Operation operation(DirectiveKind::Routine, *device, site);
  operation.run({}, nullptr, [&] {
    bool pooled = kind == hal::MemoryKind::Device;
    if (!pooled) block = device->hal().allocator().allocate(bytes, kind);
    LockedData data = device->data();
    if (pooled) block = reinterpret_cast<void*>(data->pool.allocate(bytes));
    if (!block) return;
    data->user_blocks.emplace(address(block), UserBlock{bytes, kind});
    if (operation.traced)
      events::emit(&Listener::allocated, operation.event(),
                   events::Allocation{.device = block, .bytes = bytes, .kind = kind});
  });
  return block;
}

void releaseOn(Device* device, void* block, const CallSite& site) {
  if (!device || !block) return std::free(block);
  Operation operation(DirectiveKind::Routine, *device, site);
  operation.run({}, nullptr, [&] {
    LockedData data = device->data();
    auto found = data->user_blocks.extract(address(block));
    if (!found)
      fail(
          "omp_target_free was given {}, which omp_target_alloc did not return for {}, or which "
          "has been freed already",
          block, device->description());
    auto [bytes, kind] = found.mapped();
    if (operation.traced)
      events::emit(&Listener::freed, operation.event(),
                   events::Allocation{.device = block, .bytes = bytes, .kind = kind});
    if (kind == hal::MemoryKind::Device) return data->pool.release(found.key(), bytes);
    data.lock().unlock();
    device->hal().allocator().release(block, bytes, kind);
  });
}

void fillOn(Device* device, void* begin, uint8_t value, size_t bytes, const CallSite& site) {
  if (!begin || bytes == 0) return;
  if (!device) {
    std::memset(begin, value, bytes);
    return;
  }
  Operation operation(DirectiveKind::Routine, *device, site);
  operation.run({}, nullptr, [&] {
    operation.stream.queue().fill(begin, value, bytes);
    operation.stream.finish();
    if (operation.traced)
      events::emit(&Listener::filled, operation.event(), events::Fill{begin, bytes});
  });
}

bool associate(Device& device, const void* host, const void* block, size_t bytes,
               const CallSite& site) {
  mapping::Entry entry{.begin = address(host),
                       .end = address(host) + bytes,
                       .base = address(host),
                       .device = address(block),
                       .origin = mapping::Origin::Associated};
  bool done = true;
  Operation operation(DirectiveKind::Routine, device, site);
  operation.run({}, nullptr, [&] {
    LockedData data = device.data();
    if (const mapping::Entry* other = data->table.overlapping(entry.begin, bytes)) {
      done =
          other->begin == entry.begin && other->end == entry.end && other->device == entry.device;
      return;
    }
    data->table.insert(entry);
    if (operation.traced)
      events::emit(&Listener::mappingChanged, operation.event(), describeMapping(entry),
                   events::MappingChange::Created);
  });
  return done;
}

bool disassociate(Device& device, const void* host, const CallSite& site) {
  bool done = false;
  Operation operation(DirectiveKind::Routine, device, site);
  operation.run({}, nullptr, [&] {
    LockedData data = device.data();
    mapping::Entry* entry = data->table.overlapping(address(host), 1);
    done = entry && entry->begin == address(host) && entry->hold_count == 0 &&
           entry->origin == mapping::Origin::Associated;
    if (!done) return;
    if (operation.traced)
      events::emit(&Listener::mappingChanged, operation.event(), describeMapping(*entry),
                   events::MappingChange::Removed);
    data->table.erase(*entry);
  });
  return done;
}

void pin(Device& device, void* host, size_t bytes) {
  if (device.data()->pinned_ranges.emplace(address(host), bytes).second)
    device.hal().allocator().pin(host, bytes);
}

void unpin(Device& device, void* host) {
  if (auto range = device.data()->pinned_ranges.extract(address(host)))
    device.hal().allocator().unpin(host, range.mapped());
}

void relinquish(Device& device, bool mappings_too) {
  CallSite site;
  Operation operation(DirectiveKind::Routine, device, site);
  operation.run({}, nullptr, [&] {
    std::vector<mapping::Clause>& clauses = operation.work.clauses;
    clauses.clear();
    LockedData data = device.data();
    data->table.forEach([&](const mapping::Entry& entry) {
      if (mappings_too && !entry.permanent())
        clauses.push_back({entry.begin, entry.begin, entry.bytes(), abi::map::kDelete, entry.name});
    });
    data->planner.exit(clauses, mapping::Construct::Data, operation.work.plan);
    operation.carryOut(data);
    data->pool.trim();
  });
}

void* mappedAddress(Device& device, const void* host) {
  LockedData data = device.data();
  const mapping::Entry* entry = data->table.overlapping(address(host), 1);
  return entry ? reinterpret_cast<void*>(entry->translate(address(host))) : nullptr;
}

}  // namespace ferry::runtime
