// What an AMD code object says about its kernels, in its NT_AMDGPU_METADATA note. The back end
// never reads that, so it is an independent account of what a launch must look like.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "doubles/common/elf_file.h"

namespace ferry::doubles {

struct ArgumentMetadata {
  std::string kind;  // "global_buffer", "by_value", "hidden_block_count_x", ...
  uint32_t offset = 0;
  uint32_t size = 0;

  bool hidden() const { return kind.starts_with("hidden_"); }
};

struct KernelMetadata {
  std::vector<ArgumentMetadata> arguments;
  uint32_t max_threads = 0;
};

// By kernel name.
std::map<std::string, KernelMetadata> readKernelMetadata(const ElfFile& code_object);

}  // namespace ferry::doubles
