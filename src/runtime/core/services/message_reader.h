// The host's end of the ring through which one image's kernels print.
#pragma once

#include <string>

#include "abi/device_services.h"
#include "runtime/core/services/device_block.h"
#include "support/fork_gate.h"

namespace ferry::runtime::services {

// A background thread also reads every ring now and then, so that a kernel may print more than the
// ring holds, and the output of one that hangs is seen. It looks for failure reports too.
class MessageReader {
 public:
  explicit MessageReader(hal::Allocator& allocator);
  ~MessageReader();

  abi::MessageBuffer& buffer() const { return *memory_.as<abi::MessageBuffer>(); }

  // Delivers the messages that are complete, in the order in which they were begun.
  void read();
  static void readAll();
  // Starts the background thread, unless this process has one.
  static void keepPolling();

 private:
  // Copies bytes out of the ring, and zeroes them there.
  void answer(const char* record, uint64_t end);
  std::string take(uint64_t position, size_t bytes);

  DeviceBlock memory_;
  ForkSafe<> mutex_;
};

}  // namespace ferry::runtime::services
