// The program and its shared libraries, as their constructors registered them.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "abi/image.h"
#include "abi/offload.h"
#include "abi/sharing.h"
#include "runtime/hal/hal.h"

namespace ferry::runtime {

// Views memory of the binary, so it must not be used once that is unregistered.
class Library {
 public:
  Library(const abi::BinaryDescriptor& descriptor, const abi::Sharing& sharing);

  const abi::BinaryDescriptor& descriptor() const { return descriptor_; }
  std::span<const abi::OffloadEntry> entries() const {
    return {descriptor_.entries_begin, descriptor_.entries_end};
  }
  uint64_t fingerprint() const { return sharing_.fingerprint; }
  std::span<const abi::Lender> lenders() const { return {sharing_.lenders, sharing_.lender_count}; }
  std::span<const abi::SharedVariable> sharedVariables() const {
    return {sharing_.variables, sharing_.variable_count};
  }
  std::span<const abi::Arch> archs() const { return archs_; }
  uint32_t requirements() const { return requirements_; }
  bool hasKernels() const { return has_kernels_; }
  std::string path() const;
  bool contains(const void* address) const;

  // The image that suits the device best; null if none runs there.
  const abi::Image* imageFor(const hal::Device& device);

 private:
  std::string_view imageBytes(size_t index) const;

  const abi::BinaryDescriptor& descriptor_;
  abi::Sharing sharing_;
  std::vector<abi::Arch> archs_;
  uint32_t requirements_ = 0;
  bool has_kernels_ = false;
  std::mutex parse_mutex_;
  std::vector<std::optional<abi::Image>> images_;  // each parsed when first needed
};

using Libraries = std::vector<std::shared_ptr<Library>>;

// "cpu, sm_90", without repeats.
std::string archNames(const Libraries& libraries);

}  // namespace ferry::runtime
