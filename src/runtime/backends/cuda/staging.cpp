#include "runtime/backends/cuda/staging.h"

#include <sched.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <vector>

namespace ferry::backends::cuda {
namespace {

// New threads inherit the caller's cores, which OMP_PROC_BIND or an MPI launcher may have narrowed.
size_t usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Staging::Copy partOf(Staging::Copy copy, size_t offset, size_t at_most) {
  copy.to += offset;
  copy.from += offset;
  copy.bytes = std::min(copy.bytes - offset, at_most);
  return copy;
}

}  // namespace

Staging::~Staging() {
  if (!memory_) return;
  giveBackQuietly(context_, [&] {
    for (const Buffer& buffer : buffers_)
      if (buffer.crossed) context_.api.eventDestroy(buffer.crossed);
    context_.api.memFreeHost(memory_);
  });
}

bool Staging::allocate() {
  const Api& api = context_.api;
  if (!memory_ && api.memHostAlloc(&memory_, buffers_.size() * kPieceBytes,
                                   kHostPortable | kHostDeviceMap) != Result::Success)
    return false;
  for (size_t i = 0; i < buffers_.size(); i++) {
    buffers_[i].memory = static_cast<std::byte*>(memory_) + i * kPieceBytes;
    if (!buffers_[i].crossed)
      context_.check(api.eventCreate(&buffers_[i].crossed, kEventDisableTiming), "create an event");
  }
  return true;
}

bool Staging::tryLargeCopy(const Copy& copy) {
  if (copy.direction == hal::Direction::DeviceToDevice) return false;
  bool up = copy.direction == hal::Direction::HostToDevice;
  // Where the GPU reads the host's page tables, the driver needs no staging at all.
  if (context_.ownerOf(up ? copy.from : copy.to) ||
      context_.attribute(DeviceAttribute::HostNativeAtomicSupported))
    return false;
  size_t threads = std::min(usableCores(), kMaxThreads);
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (threads < 2 || !lock || !allocate()) return false;

  context_.check(context_.api.streamSynchronize(copy.stream), "wait for a stream");
  size_t share_bytes = (copy.bytes + threads - 1) / threads;
  std::vector<std::future<void>> shares(threads);
  for (size_t i = 0; i < threads; i++)
    shares[i] = std::async(i == 0 ? std::launch::deferred : std::launch::async, [&, i] {
      Current current(context_);
      Copy share = partOf(copy, i * share_bytes, share_bytes);
      up ? upload(share, &buffers_[2 * i]) : download(share, &buffers_[2 * i]);
    });
  for (std::future<void>& share : shares) share.get();
  context_.check(context_.api.streamSynchronize(copy.stream), "wait for a stream");
  return true;
}

void Staging::cross(const Copy& piece, const Buffer& buffer) {
  context_.check(context_.api.memcpyAsync(devicePointer(piece.to), devicePointer(piece.from),
                                          piece.bytes, piece.stream),
                 "copy memory");
  context_.check(context_.api.eventRecord(buffer.crossed, piece.stream), "record an event");
}

void Staging::waitFor(const Buffer& buffer) {
  context_.check(context_.api.eventSynchronize(buffer.crossed), "wait for a copy");
}

void Staging::upload(const Copy& share, const Buffer* pair) {
  for (size_t index = 0; index * kPieceBytes < share.bytes; index++) {
    const Buffer& buffer = pair[index % 2];
    Copy piece = partOf(share, index * kPieceBytes, kPieceBytes);
    waitFor(buffer);
    std::memcpy(buffer.memory, piece.from, piece.bytes);
    piece.from = buffer.memory;
    cross(piece, buffer);
  }
}

void Staging::download(const Copy& share, const Buffer* pair) {
  auto request = [&](size_t index) {
    if (index * kPieceBytes >= share.bytes) return;
    Copy piece = partOf(share, index * kPieceBytes, kPieceBytes);
    piece.to = pair[index % 2].memory;
    cross(piece, pair[index % 2]);
  };
  request(0);
  for (size_t index = 0; index * kPieceBytes < share.bytes; index++) {
    request(index + 1);
    Copy piece = partOf(share, index * kPieceBytes, kPieceBytes);
    waitFor(pair[index % 2]);
    std::memcpy(piece.to, pair[index % 2].memory, piece.bytes);
  }
}

}  // namespace ferry::backends::cuda
