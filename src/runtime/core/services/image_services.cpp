#include "runtime/core/services/image_services.h"

#include <algorithm>
#include <vector>

#include "abi/device_environment.h"
#include "abi/device_services.h"
#include "runtime/core/services/device_heap.h"

namespace ferry::runtime::services {
namespace {

template <typename T>
void write(const hal::Symbol& symbol, const T& value, hal::Queue& queue) {
  size_t bytes = symbol.bytes == 0 ? sizeof value : std::min(symbol.bytes, sizeof value);
  queue.copy(symbol.address, &value, bytes, hal::Direction::HostToDevice);
  queue.synchronize();
}

}  // namespace

ImageServices::ImageServices(const LoadedImage& loaded, hal::Queue& queue) : loaded_(loaded) {
  if (auto symbol = loaded.module.variable(abi::kDeviceEnvironmentSymbol))
    write(*symbol,
          abi::DeviceEnvironment{.device_num = loaded.device_num,
                                 .num_devices = loaded.num_devices,
                                 .requirements = loaded.requirements,
                                 .compute_units = loaded.device.info().compute_units,
                                 .clock_kilohertz = loaded.device.info().clock_kilohertz},
          queue);
  if (auto symbol = loaded.module.variable(abi::kIndirectFunctionsSymbol))
    provideIndirectFunctions(*symbol, queue);
  if (loaded.image.arch.isGpu()) startGpuServices(queue);
  runIfPresent(abi::kConstructorKernel, queue);
}

void ImageServices::startGpuServices(hal::Queue& queue) {
  hal::Allocator& allocator = loaded_.device.allocator();
  if (auto symbol = loaded_.module.variable(abi::kMessagesSymbol))
    write(*symbol, abi::MessageRing{.buffer = &messages_.emplace(allocator).buffer()}, queue);
  if (auto symbol = loaded_.module.variable(abi::kFailureSymbol))
    write(*symbol,
          abi::FailureChannel{.report = &failures_.emplace(loaded_.device).report(),
                              .halts = loaded_.device.info().traps_dump_core},
          queue);
  if (auto symbol = loaded_.module.variable(abi::kHeapSymbol)) {
    heap_ = deviceHeap(loaded_.device, queue);
    write(*symbol, abi::Heap{heap_->as<char>(), heap_->bytes()}, queue);
  }
}

void ImageServices::finalize(hal::Queue& queue) { runIfPresent(abi::kDestructorKernel, queue); }

// The entry of such a function names a device variable that holds its address.
void ImageServices::provideIndirectFunctions(const hal::Symbol& table, hal::Queue& queue) {
  std::vector<abi::IndirectFunction> functions;
  functions.reserve(loaded_.entries.size());  // the copies write into it
  for (const abi::OffloadEntry& entry : loaded_.entries) {
    if (entry.kind != abi::OffloadEntry::kOpenMp || entry.flags != abi::OffloadEntry::kIndirect)
      continue;
    std::optional<hal::Symbol> holder = loaded_.module.variable(entry.name);
    if (!holder) continue;
    functions.push_back({.host = reinterpret_cast<uintptr_t>(entry.address)});
    queue.copy(&functions.back().device, holder->address, sizeof(uint64_t),
               hal::Direction::DeviceToHost);
  }
  queue.synchronize();
  if (functions.empty()) return;
  std::ranges::sort(functions, {}, &abi::IndirectFunction::host);
  DeviceBlock& block = indirect_functions_.emplace(
      loaded_.device.allocator(), functions.size() * sizeof(abi::IndirectFunction),
      hal::MemoryKind::Device, "the table of indirect functions");
  queue.copy(block.as<void>(), functions.data(), block.bytes(), hal::Direction::HostToDevice);
  write(table, abi::IndirectTable{block.as<abi::IndirectFunction>(), functions.size()}, queue);
}

void ImageServices::runIfPresent(const char* kernel_name, hal::Queue& queue) {
  const abi::KernelInfo* info = loaded_.image.kernel(kernel_name);
  if (!info) return;
  hal::Kernel& kernel = loaded_.module.kernel(*info);
  const uint64_t no_scratch = 0;
  queue.launch(kernel, kernel.shape({.teams = 1}), {&no_scratch, 1});
  queue.synchronize();
  kernelCompleted(queue);
}

}  // namespace ferry::runtime::services
