#include "devicert/messages.h"

#include "devicert/atomic.h"
#include "devicert/failure.h"
#include "devicert/host_variables.h"

namespace ferry::devicert {
namespace {

FERRY_INLINE abi::MessageHeader& headerAt(char* ring, uint32_t position) {
  return *reinterpret_cast<abi::MessageHeader*>(ring + position % abi::kMessageRingBytes);
}

}  // namespace

Message::Message(abi::MessageKind kind, size_t bytes) {
  static_assert(abi::kLargestMessage == 32 << 10);
  bytes += sizeof(abi::MessageHeader);
  if (bytes > abi::kLargestMessage)
    fail("one output statement on a GPU can carry at most 32 KiB; print the text in pieces");
  abi::MessageRing& ring = flat(__ferry_messages);
  uint64_t padded = (bytes + abi::kMessageAlignment - 1) & ~uint64_t(abi::kMessageAlignment - 1);
  uint64_t start = atomicAdd<Scope::Device>(&ring.reserved, padded);
  while (start + padded >
         atomicLoad<Scope::System>(&ring.buffer->consumed) + abi::kMessageRingBytes)
    pause();
  fence<Order::Acquire, Scope::System>();
  ring_ = ring.buffer->ring;
  start_ = uint32_t(start);
  position_ = start_ + sizeof(abi::MessageHeader);
  headerAt(ring_, start_).kind = kind;
}

void Message::post() {
  fence<Order::Release, Scope::System>();
  atomicStore<Scope::System>(&headerAt(ring_, start_).bytes, position_ - start_);
}

extern "C" [[gnu::noinline]] void __ferry_post_fortran(const char* record, uint32_t bytes) {
  Message message(abi::MessageKind::Fortran, bytes);
  for (uint32_t i = 0; i < bytes; i++) message.put(record[i]);
  message.post();
}

}  // namespace ferry::devicert
