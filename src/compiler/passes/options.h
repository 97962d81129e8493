// What the driver tells the device link. No LLVM header is needed to fill it in.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "abi/arch.h"

namespace ferry::passes {

struct Options {
  abi::Arch arch;
  abi::Host host = abi::kThisHost;
  unsigned opt_level = 2;
  bool sanitize = false;           // -fsanitize=offload
  bool remarks = false;            // -Rpass=ferry
  bool missed_remarks = false;     // -Rpass-missed=ferry
  bool vectorize = true;           // unless -fno-vectorize
  bool unsafe_fp_atomics = false;  // -munsafe-fp-atomics
  bool unified_memory = false;     // the program requires it, or self maps
  bool time_passes = false;
  std::filesystem::path dump_dir;      // where the IR goes after each pass; empty for nowhere
  std::filesystem::path resource_dir;  // Ferry's bitcode and libraries
  std::filesystem::path llvm_bin_dir;
  std::filesystem::path cuda_dir;  // empty when no toolkit was found
  std::filesystem::path rocm_bitcode_dir;
  // The shared libraries that the host program links, which code for `cpu` may call too.
  std::vector<std::filesystem::path> shared_libraries;
  std::vector<std::filesystem::path> library_folders;  // where the host's link looks

  // One of Ferry's libraries that is built for the host.
  std::filesystem::path hostResource(std::string_view name) const {
    return abi::librariesFor(host, resource_dir) / name;
  }
};

}  // namespace ferry::passes
