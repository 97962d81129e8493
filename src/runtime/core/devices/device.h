// A back end's device, with what OpenMP adds to it: a data environment and loaded images.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/core/devices/images.h"
#include "runtime/core/devices/pool.h"
#include "runtime/core/settings.h"
#include "runtime/hal/hal.h"
#include "runtime/mapping/planner.h"

namespace ferry::runtime {

class Flight;
class Stream;

struct DeviceSetup {
  int number = 0;
  int device_count = 1;
  uint32_t requirements = 0;
  mapping::MemoryMode mode = mapping::MemoryMode::Copy;
  bool prefault = false;
};

// Memory that the program allocated itself.
struct UserBlock {
  size_t bytes = 0;
  hal::MemoryKind kind = hal::MemoryKind::Device;
};

// Reached only through Device::data(), which locks it.
struct DataEnvironment {
  DataEnvironment(hal::Device& device, mapping::MemoryMode mode)
      : pool(device),
        planner(table, pool, mode, device.info().reachesHostMemory() || mapping::isUnified(mode)) {}

  mapping::Table table;
  Pool pool;
  mapping::Planner planner;
  std::unordered_map<mapping::Address, UserBlock> user_blocks;
  std::unordered_map<mapping::Address, size_t> pinned_ranges;
  std::vector<Flight*> in_flight;
  std::condition_variable landed;
};

class LockedData {
 public:
  LockedData(std::mutex& mutex, DataEnvironment& data) : lock_(mutex), data_(&data) {}

  DataEnvironment* operator->() const { return data_; }
  std::unique_lock<std::mutex>& lock() { return lock_; }

 private:
  std::unique_lock<std::mutex> lock_;
  DataEnvironment* data_;
};

class Device {
 public:
  Device(std::unique_ptr<hal::Device> device, const DeviceSetup& setup);
  ~Device();

  int number() const { return setup_.number; }
  const DeviceSetup& setup() const { return setup_; }
  hal::Device& hal() const { return *hal_; }
  const hal::DeviceInfo& info() const { return info_; }
  const TeamLimits& limits() const { return limits_; }
  // "device 0 (NVIDIA H100)"
  std::string description() const;

  LockedData data() { return {mutex_, data_}; }
  Images& images() { return images_; }

  // Streams outlive the threads that use them, and are handed on.
  Stream& borrowStream();
  void returnStream(Stream& stream);
  bool hasOneStream() const { return stream_count_.load(std::memory_order_relaxed) == 1; }

  bool othersAreInDirectives();
  void lockForFork();
  void unlockAfterFork(bool in_child);

 private:
  std::unique_ptr<hal::Device> hal_;
  const hal::DeviceInfo& info_;
  DeviceSetup setup_;
  TeamLimits limits_;
  std::mutex mutex_;
  DataEnvironment data_;
  Images images_;

  std::mutex streams_mutex_;
  std::vector<std::unique_ptr<Stream>> streams_;
  std::vector<Stream*> idle_streams_;
  std::atomic<size_t> stream_count_{0};
};

}  // namespace ferry::runtime
