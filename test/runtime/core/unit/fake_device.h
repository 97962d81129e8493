// A device in ordinary memory, whose one kernel adds 1 to each counter that it is given.
#pragma once

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#include "runtime/hal/hal.h"

namespace ferry::fake {

class Kernel : public hal::Kernel {
 public:
  explicit Kernel(const abi::KernelInfo& info) : info_(info) {}
  const abi::KernelInfo& info() const override { return info_; }
  hal::LaunchShape shape(const hal::LaunchRequest& /*request*/) const override { return {}; }

 private:
  const abi::KernelInfo& info_;
};

class Module : public hal::Module {
 public:
  explicit Module(const abi::Image& image) : kernel_(image.kernels.front()) {}
  hal::Kernel& kernel(const abi::KernelInfo& /*info*/) override { return kernel_; }
  std::optional<hal::Symbol> variable(const std::string& /*name*/) override { return std::nullopt; }

 private:
  Kernel kernel_;
};

class Event : public hal::Event {
 public:
  bool done() override { return reached; }
  void wait() override { std::abort(); }

  std::atomic<bool> reached{false};
};

// Unless it is synchronous, it does nothing until it is waited for.
class Queue : public hal::Queue {
 public:
  explicit Queue(bool synchronous) : synchronous_(synchronous) {}

  void copy(void* to, const void* from, size_t bytes, hal::Direction /*direction*/) override {
    copies++;
    add([=] { std::memcpy(to, from, bytes); });
  }
  void fill(void* device, uint8_t value, size_t bytes) override {
    add([=] { std::memset(device, value, bytes); });
  }
  void launch(hal::Kernel& /*kernel*/, const hal::LaunchShape& /*shape*/,
              std::span<const uint64_t> arguments) override {
    for (uint64_t counter : arguments.subspan(1))
      add([=] {
        std::atomic_ref(*reinterpret_cast<long*>(counter)).fetch_add(1, std::memory_order_relaxed);
      });
  }
  void record(hal::Event& event) override {
    auto* ours = static_cast<Event*>(&event);
    ours->reached = false;
    add([=] { ours->reached = true; });
  }
  void waitFor(hal::Event& /*event*/) override { std::abort(); }
  void synchronize() override {
    for (const auto& operation : operations_) operation();
    operations_.clear();
  }
  void timed(const std::function<void()>& /*enqueue*/) override { std::abort(); }
  void takeTimes(std::vector<hal::Interval>& /*times*/) override { std::abort(); }

  size_t copies = 0;

 private:
  void add(std::function<void()> operation) {
    operations_.push_back(std::move(operation));
    if (synchronous_) synchronize();
  }

  bool synchronous_;
  std::vector<std::function<void()>> operations_;
};

class Device : public hal::Device, public hal::Allocator {
 public:
  Device(bool synchronous, size_t memory_bytes)
      : info_{.backend = "cpu",
              .name = "fake",
              .memory_bytes = memory_bytes,
              .synchronous = synchronous} {}

  const hal::DeviceInfo& info() const override { return info_; }
  int fit(const abi::Arch& /*arch*/) const override { return 1; }
  std::unique_ptr<hal::Module> load(const abi::Image& image) override {
    return std::make_unique<Module>(image);
  }
  hal::Allocator& allocator() override { return *this; }
  std::unique_ptr<hal::Queue> createQueue() override {
    return std::make_unique<Queue>(info_.synchronous);
  }
  std::unique_ptr<hal::Event> createEvent() override { return std::make_unique<Event>(); }

  void* allocate(size_t bytes, hal::MemoryKind /*kind*/) override {
    if (used + bytes > info_.memory_bytes) return nullptr;
    used += bytes;
    allocations++;
    return std::aligned_alloc(hal::kAllocationAlignment, bytes);
  }
  void release(void* address, size_t bytes, hal::MemoryKind /*kind*/) override {
    used -= bytes;
    std::free(address);
  }

  std::atomic<size_t> used{0};
  std::atomic<size_t> allocations{0};

 private:
  hal::DeviceInfo info_;
};

}  // namespace ferry::fake
