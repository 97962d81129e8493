#include "runtime/backends/hsa/sequence.h"

#include <algorithm>
#include <utility>

#include "support/clock.h"
#include "support/error.h"

namespace ferry::backends::hsa {
namespace {

hsa_signal_t handleOf(const std::shared_ptr<Signal>& signal) {
  return signal ? signal->handle() : hsa_signal_t{};
}

}  // namespace

Sequence::Sequence(System& system, const Agent& agent, std::shared_ptr<PacketQueue> packets)
    : system_(system), agent_(agent), packets_(std::move(packets)) {}

Sequence::~Sequence() {
  try {
    finish(submitted_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): any other wait reports the same fault
  }
}

void Sequence::retireOldest() {
  Operation& oldest = at(finished_++);
  oldest.predecessor.reset();
  oldest.awaited.reset();
  if (!oldest.timing || oldest.kind == Kind::Barrier) return;
  // The timestamps lie in the signal, and last only until it is used again.
  hal::Interval ran = intervalOf(oldest);
  Timing& timing = timings_[*oldest.timing];
  timing = {{timing.from_device ? timing.time.start : ran.start, ran.end}, true};
}

void Sequence::finish(uint64_t count) {
  count = std::min(count, submitted_);
  if (count <= finished_) return;
  at(count - 1).signal->wait();
  while (finished_ < count) retireOldest();
}

std::shared_ptr<Signal> Sequence::pendingSignal() {
  if (finished_ == submitted_) return nullptr;
  return at(submitted_ - 1).signal;
}

// The operation counts as submitted only once that has worked, so a failure leaves nothing to
// wait for.
Sequence::Operation& Sequence::prepare(Kind kind) {
  system_.throwIfFaulted();
  // One slot stays empty, so that the signal to be reused is no longer its successor's concern.
  if (submitted_ - finished_ == operations_.size() - 1) finish(finished_ + 1);
  Operation& operation = at(submitted_);
  if (operation.signal.use_count() != 1) operation.signal = std::make_shared<Signal>(system_);
  operation.signal->arm();
  operation.kind = kind;
  operation.timing = open_timing_;
  bool changes_engine = kind == Kind::Copy || at(submitted_ - 1).kind == Kind::Copy;
  operation.predecessor = changes_engine ? pendingSignal() : nullptr;
  return operation;
}

void Sequence::dispatch(hsa_kernel_dispatch_packet_t packet) {
  Operation& operation = prepare(Kind::Kernel);
  if (operation.predecessor && !operation.predecessor->done())
    packets_->push(hsa_barrier_and_packet_t{.dep_signal = {operation.predecessor->handle()}});
  packet.completion_signal = operation.signal->handle();
  packets_->push(packet);
  submitted_++;
}

void Sequence::copy(const Location& to, const Location& from, size_t bytes) {
  Operation& operation = prepare(Kind::Copy);
  auto agentOf = [&](const Location& side) { return side.owner ? side.owner->gpu : agent_.cpu; };
  hsa_signal_t after = handleOf(operation.predecessor);
  system_.api.check(
      system_.api.amd_memory_async_copy(to.address, agentOf(to), from.address, agentOf(from), bytes,
                                        after.handle ? 1 : 0, after.handle ? &after : nullptr,
                                        operation.signal->handle()),
      "copy memory");
  submitted_++;
}

bool Sequence::tryScatter(std::byte* device, std::byte* packed, const hal::Rows& rows) {
  constexpr size_t kMaxPitch = 1 << 28;
  auto addresses = reinterpret_cast<uintptr_t>(device) | reinterpret_cast<uintptr_t>(packed);
  if ((addresses | rows.bytes | rows.pitch) % 4 != 0 || rows.pitch > kMaxPitch) return false;
  Operation& operation = prepare(Kind::Copy);
  hsa_signal_t after = handleOf(operation.predecessor);
  hsa_pitched_ptr_t to{device, rows.pitch, 0}, from{packed, rows.bytes, 0};
  hsa_dim3_t corner{},
      size{static_cast<uint32_t>(rows.bytes), static_cast<uint32_t>(rows.count), 1};
  if (system_.api.amd_memory_async_copy_rect(
          &to, &corner, &from, &corner, &size, agent_.gpu, hsaHostToDevice, after.handle ? 1 : 0,
          after.handle ? &after : nullptr, operation.signal->handle()) != HSA_STATUS_SUCCESS)
    return false;
  submitted_++;
  return true;
}

void Sequence::barrier(std::shared_ptr<Signal> awaited) {
  Operation& operation = prepare(Kind::Barrier);
  operation.awaited = std::move(awaited);
  packets_->push(hsa_barrier_and_packet_t{
      .dep_signal = {handleOf(operation.predecessor), handleOf(operation.awaited)},
      .completion_signal = operation.signal->handle()});
  submitted_++;
}

void Sequence::timed(const std::function<void()>& enqueue) {
  system_.timeCopies();
  uint64_t start = monotonicNanoseconds();
  open_timing_ = timings_.size();
  timings_.emplace_back();
  enqueue();
  open_timing_.reset();
  if (!timings_.back().from_device) timings_.back().time = {start, monotonicNanoseconds()};
}

void Sequence::takeTimes(std::vector<hal::Interval>& times) {
  for (const Timing& timing : timings_) times.push_back(timing.time);
  timings_.clear();
}

hal::Interval Sequence::intervalOf(const Operation& finished) {
  const Api& api = system_.api;
  auto onHostClock = [&](auto time) {
    uint64_t start = system_.hostTime(time.start);
    auto length = static_cast<uint64_t>(1e9 * (time.end - time.start) / system_.ticksPerSecond());
    return hal::Interval{start, start + length};
  };
  if (finished.kind == Kind::Kernel) {
    hsa_amd_profiling_dispatch_time_t time{};
    api.check(api.amd_profiling_get_dispatch_time(agent_.gpu, finished.signal->handle(), &time),
              "time a kernel");
    return onHostClock(time);
  }
  hsa_amd_profiling_async_copy_time_t time{};
  api.check(api.amd_profiling_get_async_copy_time(finished.signal->handle(), &time), "time a copy");
  return onHostClock(time);
}

}  // namespace ferry::backends::hsa
