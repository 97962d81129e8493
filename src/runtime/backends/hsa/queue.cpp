#include "runtime/backends/hsa/queue.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/backends/hsa/module.h"

namespace ferry::backends::hsa {
namespace {

constexpr size_t kKernargHalfBytes = 64 << 10;
constexpr size_t kPageableHalfBytes = 2 << 20;

Location advanced(Location location, size_t bytes) {
  location.address += bytes;
  return location;
}

}  // namespace

Event::Mark Event::mark() {
  std::scoped_lock lock(mutex_);
  return mark_;
}

bool Event::done() {
  Mark reached = mark();
  if (reached.signal && !reached.signal->done()) return false;
  if (reached.log) reached.log->finished(reached.launches);
  return true;
}

void Event::wait() {
  Mark reached = mark();
  if (reached.signal) reached.signal->wait();
  if (reached.log) reached.log->finished(reached.launches);
}

Queue::Queue(System& system, const Agent& agent, std::shared_ptr<PacketQueue> packets)
    : system_(system),
      log_(system.launches.open()),
      kernargs_(system, agent.kernarg_pool, kKernargHalfBytes),
      pageable_(system, agent.host_pool, kPageableHalfBytes),
      sequence_(system, agent, std::move(packets)) {}

// The addresses decide, not the direction: under unified memory a device address may be any.
void Queue::copy(void* to, const void* from, size_t bytes, hal::Direction /*direction*/) {
  if (bytes == 0) return;
  Location target = locate(system_, to, bytes), source = locate(system_, from, bytes);
  bool between_gpus = target.owner && source.owner && target.owner != source.owner;
  if (!target.owner && !source.owner) {
    synchronize();
    std::memmove(to, from, bytes);
  } else if (!source.address) {
    upload(target, static_cast<const std::byte*>(from), bytes);
  } else if (!target.address) {
    download(static_cast<std::byte*>(to), source, bytes);
  } else if (between_gpus && !(shareWith(system_, target, *source.owner) &&
                               shareWith(system_, source, *target.owner))) {
    copyThroughHost(target, source, bytes);
  } else {
    sequence_.copy(target, source, bytes);
  }
}

void Queue::scatter(void* device, const void* packed, const hal::Rows& rows) {
  Location target = locate(system_, device, (rows.count - 1) * rows.pitch + rows.bytes);
  Location source = locate(system_, packed, rows.count * rows.bytes);
  if (!target.owner || !source.address ||
      !sequence_.tryScatter(target.address, source.address, rows))
    hal::Queue::scatter(device, packed, rows);
}

void Queue::upload(Location to, const std::byte* from, size_t bytes) {
  for (size_t done = 0, piece = 0; done < bytes; done += piece) {
    piece = std::min(bytes - done, pageable_.halfBytes());
    std::byte* staged = pageable_.take(piece, sequence_);
    std::memcpy(staged, from + done, piece);
    sequence_.copy(advanced(to, done), {staged}, piece);
  }
}

// Each piece is unpacked while the next one crosses.
void Queue::download(std::byte* to, Location from, size_t bytes) {
  std::span<std::byte> arriving;
  for (size_t requested = 0; requested < bytes || !arriving.empty();) {
    std::span<std::byte> previous = std::exchange(arriving, {});
    uint64_t previous_done = sequence_.submitted();
    if (size_t piece = std::min(bytes - requested, pageable_.halfBytes())) {
      arriving = {pageable_.take(piece, sequence_), piece};
      sequence_.copy({arriving.data()}, advanced(from, requested), piece);
      requested += piece;
    }
    if (previous.empty()) continue;
    sequence_.finish(previous_done);
    to = std::ranges::copy(previous, to).out;
  }
  log_->finished(log_->count());
}

void Queue::copyThroughHost(Location to, Location from, size_t bytes) {
  for (size_t done = 0, piece = 0; done < bytes; done += piece) {
    piece = std::min(bytes - done, pageable_.halfBytes());
    std::byte* staged = pageable_.take(piece, sequence_);
    sequence_.copy({staged}, advanced(from, done), piece);
    sequence_.copy(advanced(to, done), {staged}, piece);
    sequence_.finish(sequence_.submitted());
  }
}

// ROCr fills only aligned 32-bit words, and does it at once.
void Queue::fill(void* device, uint8_t value, size_t bytes) {
  if (bytes == 0) return;
  synchronize();
  Location target = locate(system_, device, bytes);
  if (!target.owner) {
    std::memset(device, value, bytes);
    return;
  }
  size_t head = std::min(bytes, -reinterpret_cast<uintptr_t>(target.address) % 4);
  size_t words = (bytes - head) / 4, tail = (bytes - head) % 4;
  uint32_t word = value * 0x01010101U;
  if (words != 0)
    system_.api.check(system_.api.amd_memory_fill(target.address + head, word, words),
                      "fill memory");
  upload(target, reinterpret_cast<const std::byte*>(&word), head);
  upload(advanced(target, bytes - tail), reinterpret_cast<const std::byte*>(&word), tail);
}

void Queue::launch(hal::Kernel& kernel, const hal::LaunchShape& shape,
                   std::span<const uint64_t> arguments) {
  auto& loaded = static_cast<Kernel&>(kernel);
  loaded.checkLaunch(shape, arguments);
  std::byte* kernarg = kernargs_.take(loaded.kernargBytes(), sequence_);
  log_->launched(loaded.info());
  sequence_.dispatch(loaded.prepare(shape, arguments, kernarg));
}

void Queue::record(hal::Event& event) {
  if (shared_with_program_) sequence_.barrier(nullptr);
  auto& ours = static_cast<Event&>(event);
  std::scoped_lock lock(ours.mutex_);
  ours.mark_ = {sequence_.pendingSignal(), log_, log_->count()};
}

void Queue::waitFor(hal::Event& event) {
  std::shared_ptr<Signal> signal = static_cast<Event&>(event).mark().signal;
  if (signal && !signal->done()) sequence_.barrier(std::move(signal));
}

void Queue::synchronize() {
  if (shared_with_program_) sequence_.barrier(nullptr);
  sequence_.finish(sequence_.submitted());
  log_->finished(log_->count());
}

void* Queue::nativeHandle() {
  shared_with_program_ = true;
  return sequence_.packetQueue();
}

}  // namespace ferry::backends::hsa
