// Sending bytes to the host while a kernel runs. abi/device_services.h has the protocol.
#pragma once

#include "abi/device_services.h"
#include "device/openmp/primitives.h"

namespace ferry::devicert {

// Puts one message into the ring: exactly as many bytes as were announced, then post().
class Message {
 public:
  // Waits until the ring has room.
  Message(abi::MessageKind kind, size_t bytes);

  FERRY_INLINE void put(char byte) { ring_[position_++ % abi::kMessageRingBytes] = byte; }
  void post();
  // After post(), for a message that the host answers.
  int16_t awaitAnswer() const;

 private:
  char* ring_;
  uint32_t position_;
  uint32_t start_;
  uint64_t end_;
};

}  // namespace ferry::devicert
