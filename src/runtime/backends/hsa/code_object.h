// What an AMD code object says about its kernels, in its NT_AMDGPU_METADATA note. The format is
// in LLVM's "User Guide for AMDGPU Backend".
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::backends::hsa {

struct ArgumentMetadata {
  std::string kind;  // "global_buffer", "by_value", "hidden_block_count_x", ...
  uint32_t offset = 0;
  uint32_t size = 0;

  bool hidden() const { return kind.starts_with("hidden_"); }
};

struct KernelMetadata {
  std::string descriptor_symbol;
  std::vector<ArgumentMetadata> arguments;  // each lies within kernarg_bytes
  uint32_t kernarg_bytes = 0;
  uint32_t group_bytes = 0;
  uint32_t private_bytes = 0;
  uint32_t max_threads = 0;
  uint32_t vgprs = 0;
  uint32_t sgprs = 0;
  bool dynamic_stack = false;
};

// By kernel name. Fails on bytes that are no code object.
std::map<std::string, KernelMetadata> readKernelMetadata(std::string_view code_object);

}  // namespace ferry::backends::hsa
