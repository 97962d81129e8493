#include "runtime/core/interop/foreign_stream.h"

#include <dlfcn.h>

#include "support/error.h"

namespace ferry::runtime::interop {
namespace {

class QueueStream final : public ForeignStream {
 public:
  explicit QueueStream(Device& device) : queue_(device.hal().createQueue()) {}

  void* handle() override { return queue_->nativeHandle(); }
  void synchronize() override { queue_->synchronize(); }

 private:
  std::unique_ptr<hal::Queue> queue_;
};

// The program's own HIP runtime. Its functions return 0 for success.
template <typename... Arguments>
int tryHip(const char* function, Arguments... arguments) {
  void* address = dlsym(RTLD_DEFAULT, function);
  return address ? reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) : -1;
}

template <typename... Arguments>
void callHip(const char* function, Arguments... arguments) {
  if (int status = tryHip(function, arguments...); status != 0)
    fail("{} failed with HIP error {}, on behalf of an interop object", function, status);
}

class HipStream final : public ForeignStream {
 public:
  explicit HipStream(int ordinal) {
    constexpr unsigned kNonBlocking = 1;
    int previous = 0;
    callHip("hipGetDevice", &previous);
    callHip("hipSetDevice", ordinal);
    callHip("hipStreamCreateWithFlags", &stream_, kNonBlocking);
    callHip("hipSetDevice", previous);
  }
  ~HipStream() override { tryHip("hipStreamDestroy", stream_); }

  void* handle() override { return stream_; }
  void synchronize() override { callHip("hipStreamSynchronize", stream_); }

 private:
  void* stream_ = nullptr;
};

}  // namespace

std::unique_ptr<ForeignStream> createQueueStream(Device& device) {
  return std::make_unique<QueueStream>(device);
}

bool programUsesHip() { return dlsym(RTLD_DEFAULT, "hipStreamCreateWithFlags") != nullptr; }

// HIP numbers its GPUs in ROCr's order, unless it has been told to hide some.
std::unique_ptr<ForeignStream> createHipStream(int ordinal, int gpu_count) {
  int seen_by_hip = 0;
  callHip("hipGetDeviceCount", &seen_by_hip);
  if (seen_by_hip != gpu_count)
    fail(
        "HIP sees {} GPUs and OpenMP {}, so their numbers do not match; choose GPUs with "
        "ROCR_VISIBLE_DEVICES, not HIP_VISIBLE_DEVICES",
        seen_by_hip, gpu_count);
  return std::make_unique<HipStream>(ordinal);
}

}  // namespace ferry::runtime::interop
