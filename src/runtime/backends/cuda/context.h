// A GPU's primary context, which the CUDA runtime and its libraries use too, so that pointers and
// streams pass freely between them and Ferry.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/backends/common/launch_log.h"
#include "runtime/backends/cuda/api.h"

namespace ferry::backends::cuda {

// Retained on first use.
class Context {
 public:
  Context(const Api& api, DeviceHandle device) : api(api), device_(device) {}
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  DeviceHandle device() const { return device_; }
  int attribute(DeviceAttribute which) const;

  ContextHandle handle() {
    ContextHandle handle = handle_.load(std::memory_order_acquire);
    return handle ? handle : retain();
  }

  // A kernel's fault poisons the context, and comes back from any later call.
  void check(Result result, const char* action) {
    if (result != Result::Success) failWith(result, action);
  }

  // For calls that wait or give back. The driver may have shut down in an exit handler of its
  // own, and then there is nothing left to wait for or to give back.
  void checkUnlessExiting(Result result, const char* action) {
    if (result != Result::Deinitialized) check(result, action);
  }

  // The context through which memory was allocated or pinned; null for pageable memory.
  ContextHandle ownerOf(const void* address) const;

  // These two need the context to be current.
  void reserveDynamicStack();
  void reachOwnerOf(const void* address);

  const Api api;
  LaunchLogs launches;

 private:
  ContextHandle retain();
  [[noreturn]] void failWith(Result result, const char* action);

  DeviceHandle device_;
  std::atomic<ContextHandle> handle_{nullptr};
  std::mutex mutex_;
  std::vector<ContextHandle> peers_tried_;
};

// Makes a context current on this thread for a scope. The program may call cudaSetDevice at any
// time, so the driver is asked afresh, and a context that the program chose is put back. A thread
// that had none keeps ours, which sends its later CUDA calls to the GPU that OpenMP uses.
class Current {
 public:
  explicit Current(Context& context) : api_(context.api) {
    ContextHandle wanted = context.handle(), found = nullptr;
    context.checkUnlessExiting(api_.ctxGetCurrent(&found), "find the current context");
    if (found == wanted) return;
    context.checkUnlessExiting(api_.ctxSetCurrent(wanted), "make its context current");
    previous_ = found;
  }

  ~Current() {
    if (previous_) api_.ctxSetCurrent(previous_);
  }

  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;

 private:
  const Api& api_;
  ContextHandle previous_ = nullptr;
};

// For destructors: runs `giveBack` with the context current. A failure has nobody to go to.
template <typename GiveBack>
void giveBackQuietly(Context& context, GiveBack giveBack) noexcept {
  ContextHandle previous = nullptr;
  if (context.api.ctxGetCurrent(&previous) != Result::Success) return;
  if (context.api.ctxSetCurrent(context.handle()) != Result::Success) return;
  giveBack();
  context.api.ctxSetCurrent(previous);
}

}  // namespace ferry::backends::cuda
