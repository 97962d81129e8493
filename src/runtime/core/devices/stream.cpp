#include "runtime/core/devices/stream.h"

#include <pthread.h>

#include <bit>

#include "support/error.h"
#include "support/text.h"

namespace ferry::runtime {
namespace {

using hal::Direction;
using mapping::pointer;
using Streams = std::vector<Stream*>;  // by device number

// A plain pointer, since an object would be destroyed before the exit handlers that need it.
thread_local constinit Streams* thread_streams = nullptr;

void returnStreams(void* owned) {
  std::unique_ptr<Streams> streams(static_cast<Streams*>(owned));
  for (Stream* stream : *streams)
    if (stream) stream->device().returnStream(*stream);
  thread_streams = nullptr;
}

Stream& borrowForThread(Device& device) {
  static const pthread_key_t at_thread_exit = [] {
    pthread_key_t key = 0;
    pthread_key_create(&key, returnStreams);
    return key;
  }();
  if (!thread_streams) {
    thread_streams = new Streams(device.setup().device_count);
    pthread_setspecific(at_thread_exit, thread_streams);
  }
  return *((*thread_streams)[device.number()] = &device.borrowStream());
}

}  // namespace

Stream::Stream(Device& device, uint32_t number)
    : device_(device),
      number_(number),
      synchronous_(device.info().synchronous),
      queue_(device.hal().createQueue()),
      staging_(device.hal(), *queue_),
      journal_(device.hal(), *queue_) {}

Stream::~Stream() { releaseScratch(); }

Stream& Stream::of(Device& device) {
  Streams* streams = thread_streams;
  Stream* stream = streams ? (*streams)[device.number()] : nullptr;
  return stream ? *stream : borrowForThread(device);
}

bool Stream::isOfThisThread() const {
  return thread_streams && (*thread_streams)[device_.number()] == this;
}

void Stream::transfer(const mapping::Plan& plan) {
  if (!synchronous_) return staging_.enqueue(plan);
  for (const mapping::Copy& copy : plan.to_device)
    queue_->copy(pointer(copy.device), pointer(copy.host), copy.bytes, Direction::HostToDevice);
  for (const mapping::PointerWrite& write : plan.pointers)
    send(write.where.device, &write.value, sizeof write.value);
  for (const mapping::Copy& copy : plan.to_host)
    queue_->copy(pointer(copy.host), pointer(copy.device), copy.bytes, Direction::DeviceToHost);
}

void Stream::send(mapping::Address device, const void* from, size_t bytes) {
  if (synchronous_)
    queue_->copy(pointer(device), from, bytes, Direction::HostToDevice);
  else
    staging_.send(device, from, bytes);
}

hal::Event& Stream::mark() {
  if (!mark_) mark_ = device_.hal().createEvent();
  queue_->record(*mark_);
  return *mark_;
}

void Stream::growScratch(size_t scratch_bytes, size_t sum_bytes) {
  constexpr size_t kStep = 64 << 10;
  scratch_bytes = std::bit_ceil(std::max({scratch_bytes, scratch_bytes_, kStep}));
  sum_bytes = (std::max(sum_bytes, sum_bytes_) + kStep - 1) / kStep * kStep;
  size_t bytes = sum_bytes + scratch_bytes;
  if (scratch_ != 0) finish();
  releaseScratch();
  hal::Allocator& allocator = device_.hal().allocator();
  void* memory = allocator.allocate(bytes, hal::MemoryKind::Device);
  if (!memory) {
    device_.data()->pool.trim();
    memory = allocator.allocate(bytes, hal::MemoryKind::Device);
  }
  if (!memory)
    fail(
        "out of memory on {}: the kernel needs {} of scratch memory; unmap data that is no longer "
        "needed, or {}",
        device_.description(), byteSize(bytes),
        sum_bytes > scratch_bytes ? "update the array with 'omp atomic' in place of a reduction"
                                  : "use fewer teams");
  scratch_ = reinterpret_cast<mapping::Address>(memory) + sum_bytes;
  scratch_bytes_ = scratch_bytes;
  sum_bytes_ = sum_bytes;
  queue_->fill(memory, 0, bytes);
}

void Stream::releaseScratch() {
  if (scratch_ != 0)
    device_.hal().allocator().release(pointer(scratch_ - sum_bytes_), sum_bytes_ + scratch_bytes_,
                                      hal::MemoryKind::Device);
  scratch_ = 0;
  scratch_bytes_ = sum_bytes_ = 0;
}

}  // namespace ferry::runtime
