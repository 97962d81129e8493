// One thread's way to one device: a queue, and buffers that its directives use again and again.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "runtime/core/devices/device.h"
#include "runtime/core/devices/journal.h"
#include "runtime/core/devices/staging.h"
#include "runtime/events/events.h"
#include "runtime/mapping/plan.h"

namespace ferry::runtime {

struct Workspace {
  std::vector<mapping::Clause> clauses;
  std::vector<events::Clause> reported_clauses;
  std::vector<events::Copy> reported_copies;
  mapping::Plan plan;
  mapping::Plan foreseen_exit;
  std::vector<uint64_t> arguments;
  std::vector<std::byte> private_values;
};

class Stream {
 public:
  Stream(Device& device, uint32_t number);
  ~Stream();

  // The calling thread's.
  static Stream& of(Device& device);
  bool isOfThisThread() const;

  Device& device() const { return device_; }
  uint32_t number() const { return number_; }
  hal::Queue& queue() const { return *queue_; }
  Workspace& workspace() { return workspace_; }
  Staging& staging() { return staging_; }
  Journal& journal() { return journal_; }

  // These add to the queue; the plan's effects are complete after finish().
  void transfer(const mapping::Plan& plan);
  // The source may change as soon as this returns.
  void send(mapping::Address device, const void* from, size_t bytes);
  // The stream's one event, recorded here.
  hal::Event& mark();
  void finish() {
    if (synchronous_) return;
    kernels_queued_ = false;
    if (journal_.empty()) [[likely]]
      return staging_.finish();
    journal_.readTimes();
    staging_.deliver();
    journal_.report();
  }
  // After a launch, and whatever is to be waited for with it.
  void noteKernelQueued() { kernels_queued_ = !synchronous_; }
  bool hasKernelsQueued() const { return kernels_queued_; }

  KernelHandle kernel(const void* region) {
    CachedKernel& cached = kernels_[reinterpret_cast<uintptr_t>(region) % kernels_.size()];
    uint64_t generation = device_.images().generation();
    if (cached.region != region || cached.generation != generation) [[unlikely]]
      cached = {region, generation, device_.images().kernel(region)};
    return cached.handle;
  }
  // The queue's scratch memory, grown to at least `bytes`, with `sum_bytes` of zeros before it.
  mapping::Address scratch(size_t bytes, size_t sum_bytes) {
    if (bytes > scratch_bytes_ || sum_bytes > sum_bytes_) [[unlikely]]
      growScratch(bytes, sum_bytes);
    return scratch_;
  }

  std::atomic<unsigned> directives_under_way = 0;  // see ForkDelay

 private:
  struct CachedKernel {
    const void* region = nullptr;
    uint64_t generation = 0;
    KernelHandle handle;
  };

  void growScratch(size_t bytes, size_t sum_bytes);
  void releaseScratch();

  Device& device_;
  uint32_t number_;
  bool synchronous_;
  bool kernels_queued_ = false;
  std::unique_ptr<hal::Queue> queue_;
  std::unique_ptr<hal::Event> mark_;
  Staging staging_;
  Journal journal_;
  Workspace workspace_;
  mapping::Address scratch_ = 0;
  size_t scratch_bytes_ = 0;
  size_t sum_bytes_ = 0;
  // The compiler names regions with consecutive bytes, which spread evenly over this.
  std::array<CachedKernel, 128> kernels_;
};

}  // namespace ferry::runtime
