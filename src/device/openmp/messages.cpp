#include "device/openmp/messages.h"

#include "abi/fortran_record.h"
#include "device/openmp/atomic.h"
#include "device/openmp/failure.h"
#include "device/openmp/host_variables.h"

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
  end_ = start + padded;
  position_ = start_ + sizeof(abi::MessageHeader);
  headerAt(ring_, start_).kind = kind;
}

void Message::post() {
  fence<Order::Release, Scope::System>();
  atomicStore<Scope::System>(&headerAt(ring_, start_).bytes, position_ - start_);
}

int16_t Message::awaitAnswer() const {
  uint64_t* slot =
      &flat(__ferry_messages).buffer->answers[end_ % abi::kMessageRingBytes / abi::kBytesPerAnswer];
  uint64_t answer = 0;
  while ((answer = atomicLoad<Scope::System>(slot)) >> 16 < end_) pause();
  return static_cast<int16_t>(answer);
}

extern "C" [[gnu::noinline]] void __ferry_post_fortran(char* record, uint32_t bytes) {
  Message message(abi::MessageKind::Fortran, bytes);
  for (uint32_t i = 0; i < bytes; i++) message.put(record[i]);
  message.post();
  auto& piece = *reinterpret_cast<abi::fortran::Piece*>(record);
  if (piece.last == abi::fortran::kAsks)
    piece = {piece.version, abi::fortran::kAnswered, static_cast<uint64_t>(message.awaitAnswer())};
}

}  // namespace ferry::devicert
