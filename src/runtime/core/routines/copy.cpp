#include "runtime/core/routines/copy.h"

#include <algorithm>
#include <cstring>

namespace ferry::runtime {
namespace {

using hal::Direction;
using mapping::pointer;
using Dimensions = std::span<const BoxCopy::Dimension>;

constexpr size_t kRelayBytes = 4 << 20;

template <typename Visit>
void forEachRow(uintptr_t to, uintptr_t from, Dimensions outer, const Visit& visit) {
  if (outer.empty()) return visit(to, from);
  const BoxCopy::Dimension& dimension = outer.back();
  for (size_t index = 0; index < dimension.count; index++)
    forEachRow(to + index * dimension.to_stride, from + index * dimension.from_stride,
               outer.first(outer.size() - 1), visit);
}

std::vector<events::Copy> describeRows(const BoxCopy& copy, Direction direction) {
  int source = direction == Direction::DeviceToDevice ? copy.from.device->number() : -1;
  std::vector<events::Copy> rows;
  forEachRow(copy.to.address, copy.from.address, copy.outer, [&](uintptr_t to, uintptr_t from) {
    rows.push_back({.to = pointer(to),
                    .from = pointer(from),
                    .bytes = copy.row_bytes,
                    .direction = direction,
                    .source_device = source});
  });
  return rows;
}

// One side is the host, or both are devices of one back end.
void copyDirectly(const BoxCopy& copy, const CallSite& site) {
  const auto& [to, from, row_bytes, outer] = copy;
  Direction direction = !from.device ? Direction::HostToDevice
                        : !to.device ? Direction::DeviceToHost
                                     : Direction::DeviceToDevice;
  Operation operation(events::DirectiveKind::Routine, to.device ? *to.device : *from.device, site);
  operation.run({}, nullptr, [&] {
    auto enqueue = [&] {
      forEachRow(copy.to.address, copy.from.address, copy.outer, [&](uintptr_t to, uintptr_t from) {
        operation.stream.queue().copy(pointer(to), pointer(from), copy.row_bytes, direction);
      });
    };
    if (operation.traced)
      operation.tracedCopies(describeRows(copy, direction), enqueue);
    else
      enqueue();
    operation.stream.finish();
  });
}

void copyThroughHost(const BoxCopy& copy, const CallSite& site) {
  std::vector<std::byte> relay(std::min(copy.row_bytes, kRelayBytes));
  BoxCopy::Side host{nullptr, reinterpret_cast<uintptr_t>(relay.data())};
  forEachRow(copy.to.address, copy.from.address, copy.outer, [&](uintptr_t to, uintptr_t from) {
    for (size_t done = 0; done < copy.row_bytes; done += relay.size()) {
      size_t bytes = std::min(copy.row_bytes - done, relay.size());
      copyDirectly({host, {copy.from.device, from + done}, bytes}, site);
      copyDirectly({{copy.to.device, to + done}, host, bytes}, site);
    }
  });
}

}  // namespace

bool selectSubvolume(BoxCopy& copy, std::span<const size_t> volume, Subvolume to, Subvolume from) {
  size_t to_stride = copy.row_bytes;
  size_t from_stride = copy.row_bytes;
  for (size_t index = volume.size(); index-- > 0;) {
    for (const Subvolume& side : {to, from})
      if (volume[index] > side.dimensions[index] ||
          side.offsets[index] > side.dimensions[index] - volume[index])
        return false;
    copy.to.address += to.offsets[index] * to_stride;
    copy.from.address += from.offsets[index] * from_stride;
    if (copy.outer.empty() && to_stride == copy.row_bytes && from_stride == copy.row_bytes)
      copy.row_bytes *= volume[index];
    else
      copy.outer.push_back({volume[index], to_stride, from_stride});
    to_stride *= to.dimensions[index];
    from_stride *= from.dimensions[index];
  }
  return true;
}

void copyBox(const BoxCopy& copy, const CallSite& site) {
  if (copy.row_bytes == 0) return;
  const Device* to = copy.to.device;
  const Device* from = copy.from.device;
  if (!to && !from)
    forEachRow(copy.to.address, copy.from.address, copy.outer, [&](uintptr_t to, uintptr_t from) {
      std::memmove(pointer(to), pointer(from), copy.row_bytes);
    });
  else if (to && from && to->info().backend != from->info().backend)
    copyThroughHost(copy, site);
  else
    copyDirectly(copy, site);
}

}  // namespace ferry::runtime
