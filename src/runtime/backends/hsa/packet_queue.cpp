#include "runtime/backends/hsa/packet_queue.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "runtime/backends/common/gpu_kernel.h"

namespace ferry::backends::hsa {
namespace {

constexpr size_t kPacketBytes = 64;
constexpr uint32_t kPacketsPerQueue = 1024;
constexpr size_t kMaxQueues = 8;

constexpr uint32_t kOrdered = 1 << HSA_PACKET_HEADER_BARRIER |
                              HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                              HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;

void onQueueError(hsa_status_t status, hsa_queue_t* /*source*/, void* data) {
  auto& system = *static_cast<System*>(data);
  std::string_view advice = kTrapAdvice;
  if (static_cast<int>(status) == HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION)
    advice = kBadAddressAdvice;
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
    advice = "its threads' stacks need more memory than is free: see LIBOMPTARGET_STACK_SIZE";
  system.recordFault("stopped the GPU: " + system.api.describe(status), advice);
}

}  // namespace

PacketQueue::PacketQueue(System& system, hsa_agent_t gpu) : system_(system) {
  const Api& api = system.api;
  uint32_t size =
      std::clamp(kPacketsPerQueue, api.agentInfo<uint32_t>(gpu, HSA_AGENT_INFO_QUEUE_MIN_SIZE),
                 api.agentInfo<uint32_t>(gpu, HSA_AGENT_INFO_QUEUE_MAX_SIZE));
  api.check(api.queue_create(gpu, size, HSA_QUEUE_TYPE_MULTI, onQueueError, &system, UINT32_MAX,
                             UINT32_MAX, &queue_),
            "create a queue");
  // The command processor reads this flag only when the queue is first used.
  hsa_status_t status = api.amd_profiling_set_profiler_enabled(queue_, 1);
  if (status != HSA_STATUS_SUCCESS) api.queue_destroy(queue_);
  api.check(status, "turn on a queue's timestamps");
}

PacketQueue::~PacketQueue() {
  if (!system_.faulted()) system_.api.queue_destroy(queue_);
}

void PacketQueue::push(const hsa_kernel_dispatch_packet_t& packet) {
  push(&packet, HSA_PACKET_TYPE_KERNEL_DISPATCH, packet.setup);
}

void PacketQueue::push(const hsa_barrier_and_packet_t& packet) {
  push(&packet, HSA_PACKET_TYPE_BARRIER_AND, 0);
}

void PacketQueue::push(const void* packet, hsa_packet_type_t type, uint16_t setup) {
  const Api& api = system_.api;
  std::scoped_lock lock(mutex_);
  uint64_t index = api.queue_add_write_index_relaxed(queue_, 1);
  while (index - api.queue_load_read_index_scacquire(queue_) >= queue_->size) {
    system_.throwIfFaulted();
    std::this_thread::yield();
  }
  auto* slot = static_cast<uint32_t*>(queue_->base_address) +
               index % queue_->size * (kPacketBytes / sizeof(uint32_t));
  std::memcpy(slot + 1, static_cast<const uint32_t*>(packet) + 1, kPacketBytes - sizeof(uint32_t));
  std::atomic_ref(*slot).store(type | kOrdered | uint32_t{setup} << 16, std::memory_order_release);
  api.signal_store_screlease(queue_->doorbell_signal, static_cast<hsa_signal_value_t>(index));
}

std::shared_ptr<PacketQueue> PacketQueues::leastUsed() {
  std::scoped_lock lock(mutex_);
  auto best = std::ranges::min_element(queues_, {}, [](auto& queue) { return queue.use_count(); });
  if (best != queues_.end() && (best->use_count() == 1 || queues_.size() == kMaxQueues))
    return *best;
  return queues_.emplace_back(std::make_shared<PacketQueue>(system_, gpu_));
}

}  // namespace ferry::backends::hsa
