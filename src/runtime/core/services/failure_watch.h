// Why a kernel trapped, when it did so on purpose: a failed assertion, exit(), a full heap.
#pragma once

#include <optional>

#include "abi/device_services.h"
#include "runtime/core/services/device_block.h"

namespace ferry::runtime::services {

// Owns the place where one image's kernels leave their report. It is host memory, so it can be read
// when the device no longer answers.
class FailureWatch {
 public:
  explicit FailureWatch(hal::Device& device);
  ~FailureWatch();

  abi::FailureReport& report() const { return *memory_.as<abi::FailureReport>(); }

  // Frees the threads that wait for a kernel which has left its report and halted.
  static void abandonHaltedKernels();

 private:
  hal::Device& device_;
  DeviceBlock memory_;
};

struct KernelFailure {
  int exit_status;
  std::optional<Error> error;  // nothing when the kernel only asked to end the program
};

// For when the program is about to end with an error. Prints what kernels have left unprinted, and
// returns the report of one that failed, which is then the error's real cause.
std::optional<KernelFailure> kernelFailure();

}  // namespace ferry::runtime::services
