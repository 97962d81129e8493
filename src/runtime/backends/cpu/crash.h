// Turns the signal of a kernel that crashes into a message with the region's line and the cause.
#pragma once

#include "abi/image.h"

namespace ferry::backends::cpu {

// While one lives, a fault of this system thread is the kernel's.
class InKernel {
 public:
  // Null for work that is no kernel's. A worker's stack is the one that OMP_STACKSIZE sets.
  InKernel(const abi::KernelInfo* kernel, bool on_worker);
  ~InKernel() { running_ = outer_; }
  InKernel(const InKernel&) = delete;
  InKernel& operator=(const InKernel&) = delete;

  static const abi::KernelInfo* current();

 private:
  const abi::KernelInfo*& running_;  // of this thread
  const abi::KernelInfo* outer_;
};

}  // namespace ferry::backends::cpu
