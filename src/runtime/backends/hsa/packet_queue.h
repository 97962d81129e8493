// A hardware queue: a ring of 64-byte AQL packets that the GPU's command processor reads. A writer
// reserves a slot, fills in the body, stores the header last, and rings the doorbell.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/backends/hsa/system.h"

namespace ferry::backends::hsa {

// Each packet starts when all before it have finished, and sees what they and the host wrote.
// Several threads may push at once.
class PacketQueue {
 public:
  PacketQueue(System& system, hsa_agent_t gpu);
  ~PacketQueue();
  PacketQueue(const PacketQueue&) = delete;
  PacketQueue& operator=(const PacketQueue&) = delete;

  hsa_queue_t* handle() const { return queue_; }

  // These two fill in the header.
  void push(const hsa_kernel_dispatch_packet_t& packet);
  void push(const hsa_barrier_and_packet_t& packet);

 private:
  void push(const void* packet, hsa_packet_type_t type, uint16_t setup);

  System& system_;
  hsa_queue_t* queue_ = nullptr;
  std::mutex mutex_;
};

// A GPU has few hardware queues, and slows down badly when a process oversubscribes them. Past the
// limit, callers share. That cannot deadlock, since a packet waits only for older work.
class PacketQueues {
 public:
  PacketQueues(System& system, hsa_agent_t gpu) : system_(system), gpu_(gpu) {}

  std::shared_ptr<PacketQueue> leastUsed();

 private:
  System& system_;
  hsa_agent_t gpu_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<PacketQueue>> queues_;
};

}  // namespace ferry::backends::hsa
