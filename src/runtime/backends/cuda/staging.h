// The driver copies pageable memory through pinned buffers of its own, at the pace of one core's
// memcpy, which is a fraction of the link's. A large copy is therefore split among several
// threads, each of which fills or empties one pinned buffer while its other one crosses.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "runtime/backends/cuda/context.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::cuda {

class Staging {
 public:
  explicit Staging(Context& context) : context_(context) {}
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  struct Copy {
    std::byte* to;
    const std::byte* from;
    size_t bytes;
    hal::Direction direction;
    StreamHandle stream;
  };

  // Makes the copy and waits for it, or returns false if the driver would do as well. The context
  // must be current.
  bool tryCopy(const Copy& copy) { return copy.bytes >= kWorthwhileBytes && tryLargeCopy(copy); }

 private:
  static constexpr size_t kWorthwhileBytes = 32 << 20;
  static constexpr size_t kPieceBytes = 2 << 20;
  static constexpr size_t kMaxThreads = 4;

  struct Buffer {
    std::byte* memory = nullptr;
    EventHandle crossed = nullptr;
  };

  bool tryLargeCopy(const Copy& copy);
  bool allocate();
  void cross(const Copy& piece, const Buffer& buffer);
  void waitFor(const Buffer& buffer);
  void upload(const Copy& share, const Buffer* pair);
  void download(const Copy& share, const Buffer* pair);

  Context& context_;
  std::mutex mutex_;  // held for a whole copy
  void* memory_ = nullptr;
  std::array<Buffer, 2 * kMaxThreads> buffers_;
};

}  // namespace ferry::backends::cuda
