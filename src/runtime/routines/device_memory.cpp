#include "runtime/routines/device_memory.h"

#include <cstdlib>
#include <cstring>

namespace ferry::runtime {
namespace {

using events::DirectiveKind;
using events::Listener;
using mapping::Address;

Address address(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace

void* allocateOn(Device* device, size_t bytes, const CallSite& site) {
  if (bytes == 0) return nullptr;
  void* block = nullptr;
  if (!device)
    return posix_memalign(&block, hal::kAllocationAlignment, bytes) == 0 ? block : nullptr;
  Operation operation(DirectiveKind::Routine, *device, site);
  operation.run({}, nullptr, [&] {
    LockedData data = device->data();
    block = reinterpret_cast<void*>(data->pool.allocate(bytes));
    if (!block) return;
    data->user_blocks.emplace(address(block), bytes);
    if (operation.traced)
      events::emit(&Listener::allocated, operation.event(),
                   events::Allocation{.device = block, .bytes = bytes});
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
    if (operation.traced)
      events::emit(&Listener::freed, operation.event(),
                   events::Allocation{.device = block, .bytes = found.mapped()});
    data->pool.release(found.key(), found.mapped());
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

void* mappedAddress(Device& device, const void* host) {
  LockedData data = device.data();
  const mapping::Entry* entry = data->table.overlapping(address(host), 1);
  return entry ? reinterpret_cast<void*>(entry->translate(address(host))) : nullptr;
}

}  // namespace ferry::runtime
