// What a back end implements. test/runtime/backend-contract holds each of them to the rules stated
// here.
//
// A failure throws ferry::Error. Devices, allocators, modules and kernels may be used by several
// threads at once; a queue by one thread at a time. A device outlives everything made from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abi/image.h"
#include "runtime/hal/device_info.h"

namespace ferry::hal {

inline constexpr size_t kAllocationAlignment = 256;

enum class MemoryKind {
  Device,       // for kernels and queues only
  Pinned,       // host memory that copies at full speed, and that kernels can reach
  FineGrained,  // host and device see each other's atomics while a kernel runs
  Managed,      // one address for both sides, coherent at kernel boundaries
};

// Straight from the driver: pooling is the runtime's job.
class Allocator {
 public:
  virtual ~Allocator() = default;
  // Aligned to kAllocationAlignment. Null when memory is exhausted.
  virtual void* allocate(size_t bytes, MemoryKind kind) = 0;
  virtual void release(void* address, size_t bytes, MemoryKind kind) = 0;
  // Where DeviceInfo::watches_pools: a pool has handed part of an allocation out, or taken it back.
  virtual void markInUse(void* /*block*/, size_t /*bytes*/, bool /*in_use*/) {}
  virtual void pin(void* /*host*/, size_t /*bytes*/) {}
  virtual void unpin(void* /*host*/, size_t /*bytes*/) {}
  // For host memory that kernels use in place.
  virtual void prepareUnifiedMap(void* /*host*/, size_t /*bytes*/) {}
  virtual void prefault(void* /*host*/, size_t /*bytes*/) {}
};

// What a directive and the environment ask for. 0 leaves the choice to the device.
struct LaunchRequest {
  uint32_t teams = 0;
  uint32_t threads = 0;
  uint64_t trip_count = 0;  // of the distributed loop, where the front end passed it
  uint32_t dynamic_shared_bytes = 0;
};

struct LaunchShape {
  uint32_t teams = 1;
  uint32_t threads = 1;
  uint64_t trip_count = 0;
  uint32_t dynamic_shared_bytes = 0;
};

// Owned by its module.
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual const abi::KernelInfo& info() const = 0;
  virtual LaunchShape shape(const LaunchRequest& request) const = 0;
};

struct Symbol {
  void* address = nullptr;  // on the device
  size_t bytes = 0;
};

// An image on one device, with global variables of its own. The image outlives it.
class Module {
 public:
  virtual ~Module() = default;
  // `info` is an element of the image's kernels.
  virtual Kernel& kernel(const abi::KernelInfo& info) = 0;
  virtual std::optional<Symbol> variable(const std::string& name) = 0;
};

// A point in a queue's work, which can be recorded again and again.
class Event {
 public:
  virtual ~Event() = default;
  virtual bool done() = 0;
  virtual void wait() = 0;
};

// When an operation ran by the device's own clock, in nanoseconds of the host's CLOCK_MONOTONIC.
struct Interval {
  uint64_t start = 0;
  uint64_t end = 0;
};

enum class Direction { HostToDevice, DeviceToHost, DeviceToDevice };

// Equal pieces of device memory, each `pitch` bytes after the start of the one before.
struct Rows {
  size_t count = 1;
  size_t bytes = 0;
  size_t pitch = 0;  // at least `bytes`
};

// Operations run in the order given, possibly after the call returns: host memory that a copy
// names must stay as it is until the copy is known to be done. A kernel's fault is thrown from
// whichever call notices it.
class Queue {
 public:
  virtual ~Queue() = default;
  // DeviceToDevice also reaches the other devices of the same back end.
  virtual void copy(void* to, const void* from, size_t bytes, Direction direction) = 0;
  // Copies pinned memory, where the rows have no gaps. The gaps on the device are not written.
  virtual void scatter(void* device, const void* packed, const Rows& rows) {
    for (size_t row = 0; row < rows.count; row++)
      copy(static_cast<char*>(device) + row * rows.pitch,
           static_cast<const char*>(packed) + row * rows.bytes, rows.bytes,
           Direction::HostToDevice);
  }
  virtual void fill(void* device, uint8_t value, size_t bytes) = 0;
  // `arguments` has kernel.info().parameters words, which are read before the call returns.
  virtual void launch(Kernel& kernel, const LaunchShape& shape,
                      std::span<const uint64_t> arguments) = 0;
  virtual void record(Event& event) = 0;
  // Later operations wait, on the device, for the event as last recorded by this back end.
  virtual void waitFor(Event& event) = 0;
  virtual void synchronize() = 0;
  // Calls `enqueue`, and notes when the operations that it adds to this queue run. It adds no wait.
  virtual void timed(const std::function<void()>& enqueue) = 0;
  // Directly after synchronize(): appends an interval for each timed() since the last call.
  virtual void takeTimes(std::vector<Interval>& times) = 0;
  // A CUstream or an hsa_queue_t*; null where there is none.
  virtual void* nativeHandle() { return nullptr; }
};

// What the vendor's own API calls a device, for `omp interop`.
struct NativeHandles {
  intptr_t device = 0;      // a CUdevice, or the handle of an hsa_agent_t
  void* context = nullptr;  // a CUcontext
};

// Cheap until first used: a device that a program leaves alone starts no context and no thread.
class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;
  // 0 when images for `arch` cannot run here; otherwise higher is better.
  virtual int fit(const abi::Arch& arch) const = 0;
  virtual std::unique_ptr<Module> load(const abi::Image& image) = 0;
  virtual Allocator& allocator() = 0;
  virtual std::unique_ptr<Queue> createQueue() = 0;
  virtual std::unique_ptr<Event> createEvent() = 0;
  virtual NativeHandles nativeHandles() { return {}; }
  // Where DeviceInfo::traps_dump_core: a kernel has halted for good, so every wait is to fail.
  virtual void abandonWork() {}
  // Pages that have moved between host and device so far, where the back end counts them.
  virtual uint64_t migratedPages() const { return 0; }
};

// One item of FERRY_DEVICES.
struct DeviceRequest {
  std::string model;   // empty for the default
  unsigned count = 0;  // 0 for the default
  // The program requires unified shared memory or self maps: kernels will follow host pointers.
  bool unified_memory = false;
};

// Each back end exports `Discovery discover(const DeviceRequest&)` from backends/NAME/backend.h.
// A vendor library that is absent gives no devices and a reason; a broken one throws.
struct Discovery {
  std::vector<std::unique_ptr<Device>> devices;
  std::string why_none;
};

}  // namespace ferry::hal
