// The process's one runtime: its libraries and its devices.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/core/devices/device.h"
#include "runtime/core/library.h"
#include "runtime/core/settings.h"

namespace ferry::runtime {

// Never destroyed, since threads and exit handlers may run directives until the very end.
class Runtime {
 public:
  static Runtime& get() {
    static Runtime& runtime = create();
    return runtime;
  }

  void registerLibrary(const abi::BinaryDescriptor& descriptor, const abi::Sharing& sharing = {});
  void unregisterLibrary(const abi::BinaryDescriptor& descriptor);

  // The first call chooses them, from the libraries registered by then.
  std::span<const std::unique_ptr<Device>> devices() {
    if (!selected_.load(std::memory_order_acquire)) [[unlikely]]
      selectDevices();
    return devices_;
  }
  // Also the host's device number.
  int deviceCount() { return static_cast<int>(devices().size()); }
  // With every library's image loaded. Null for the host; fails for a number that names nothing.
  Device* device(int64_t number) {
    if (static_cast<uint64_t>(number) >= devices().size()) [[unlikely]]
      return host(number);
    Device& device = *devices_[number];
    if (!device.images().current(generation_.load(std::memory_order_acquire))) [[unlikely]]
      loadImages(device);
    return &device;
  }
  bool namesDevice(int64_t number) { return number >= kInitialDevice && number <= deviceCount(); }

  const Settings& settings() {
    devices();
    return settings_;
  }
  // Whether any device has a queue that runs behind the host.
  bool hasQueuedDevice() {
    devices();
    return has_queued_device_;
  }
  // Sends deviceStopped for each device in use, then programEnds.
  void announceEnd();

  // On cpu and sim: a forked child cannot use a GPU anyway.
  bool othersAreInDirectives();
  void lockForFork();
  void unlockAfterFork(bool in_child);

  static constexpr int kInitialDevice = -1;  // omp_initial_device

 private:
  Runtime() = default;
  [[gnu::noinline]] static Runtime& create() { return *new Runtime; }
  void selectDevices();
  void loadImages(Device& device);
  Device* host(int64_t number);
  void checkRequirements(const Library& added) const;
  void prepareForExit();

  std::recursive_mutex mutex_;  // for libraries_, and for loading and unloading their images
  Libraries libraries_;
  std::atomic<uint64_t> generation_{1};  // changes with libraries_
  std::atomic<bool> selected_{false};
  std::atomic<bool> exiting_{false};
  // Constant once selected_ is set.
  Settings settings_;
  uint32_t requirements_ = 0;
  bool has_queued_device_ = false;
  std::vector<std::unique_ptr<Device>> devices_;
};

}  // namespace ferry::runtime
