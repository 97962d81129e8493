#include "runtime/core/services/device_heap.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "abi/device_services.h"

namespace ferry::runtime::services {
namespace {

constexpr uint64_t kDefaultHeapBytes = 256 << 20;

uint64_t heapBytes(const hal::DeviceInfo& device) {
  std::optional<int64_t> asked = integerSetting("LIBOMPTARGET_HEAP_SIZE");
  if (!asked) return std::min(kDefaultHeapBytes, device.memory_bytes / 16);
  if (*asked < 0 || static_cast<uint64_t>(*asked) > abi::kLargestHeap)
    fail("LIBOMPTARGET_HEAP_SIZE is {}; give a number of bytes from 0 to {}", *asked,
         abi::kLargestHeap);
  return *asked;
}

}  // namespace

std::shared_ptr<DeviceBlock> deviceHeap(hal::Device& device, hal::Queue& queue) {
  static std::mutex mutex;
  static auto& heaps = *new std::map<hal::Device*, std::weak_ptr<DeviceBlock>>;
  std::scoped_lock lock(mutex);
  if (std::shared_ptr<DeviceBlock> heap = heaps[&device].lock()) return heap;
  auto heap = std::make_shared<DeviceBlock>(
      device.allocator(), abi::kHeapHeaderBytes + heapBytes(device.info()), hal::MemoryKind::Device,
      "the heap of malloc and new; set LIBOMPTARGET_HEAP_SIZE to fewer bytes");
  queue.fill(heap->as<void>(), 0, abi::kHeapHeaderBytes);
  queue.synchronize();
  heaps[&device] = heap;
  return heap;
}

}  // namespace ferry::runtime::services
