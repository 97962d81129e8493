// HSA has no streams. Kernels go to a packet queue and copies to a separate engine, and only
// signals order the two. A Sequence chains them: each operation has a completion signal, and
// waits for that of the one before it unless the packet queue already keeps that order.
//
// A signal may be armed again only when no other operation or event still refers to it. Each of
// those holds a shared_ptr, so the count tells.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "runtime/backends/hsa/memory.h"
#include "runtime/backends/hsa/packet_queue.h"
#include "runtime/backends/hsa/signal.h"

namespace ferry::backends::hsa {

// Operations are numbered from 0 in the order of their submission.
class Sequence {
 public:
  Sequence(System& system, const Agent& agent, std::shared_ptr<PacketQueue> packets);
  ~Sequence();
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;

  void dispatch(hsa_kernel_dispatch_packet_t packet);
  void copy(const Location& to, const Location& from, size_t bytes);
  // False if ROCr cannot: it needs a DMA engine, and rows of whole, aligned 32-bit words.
  bool tryScatter(std::byte* device, std::byte* packed, const hal::Rows& rows);
  // Also covers packets that the program itself put on the queue.
  void barrier(std::shared_ptr<Signal> awaited);

  uint64_t submitted() const { return submitted_; }
  // Returns when the first `count` operations have finished.
  void finish(uint64_t count);
  // That of the newest operation; null if it has finished.
  std::shared_ptr<Signal> pendingSignal();
  // As in hal::Queue.
  void timed(const std::function<void()>& enqueue);
  void takeTimes(std::vector<hal::Interval>& times);

  hsa_queue_t* packetQueue() const { return packets_->handle(); }

 private:
  enum class Kind { Kernel, Copy, Barrier };
  struct Operation {
    Kind kind = Kind::Barrier;
    std::shared_ptr<Signal> signal;
    std::shared_ptr<Signal> predecessor;  // if the packet queue does not order the two
    std::shared_ptr<Signal> awaited;
    std::optional<size_t> timing;  // its place in timings_
  };
  struct Timing {
    hal::Interval time;  // by the host's clock, until one of its operations has finished
    bool from_device = false;
  };

  Operation& at(uint64_t number) { return operations_[number % operations_.size()]; }
  Operation& prepare(Kind kind);
  void retireOldest();
  hal::Interval intervalOf(const Operation& finished);

  System& system_;
  const Agent& agent_;
  std::shared_ptr<PacketQueue> packets_;
  std::array<Operation, 128> operations_;
  uint64_t submitted_ = 0;
  uint64_t finished_ = 0;
  std::vector<Timing> timings_;
  std::optional<size_t> open_timing_;  // inside timed()
};

}  // namespace ferry::backends::hsa
