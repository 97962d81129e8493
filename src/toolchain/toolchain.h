// Where the programs and libraries that Ferry builds with are. Needs no LLVM library.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "abi/host.h"

namespace ferry::driver {

struct Toolchain {
  std::filesystem::path resource_dir;  // Ferry's libraries, bitcode and headers
  std::filesystem::path llvm_bin_dir;
  std::filesystem::path cuda_dir;          // empty when there is no toolkit
  std::filesystem::path rocm_bitcode_dir;  // empty when there are no device libraries

  // A program of LLVM's. Fails, naming the package that has it, when it is missing.
  std::filesystem::path program(std::string_view name) const;
  // The system's linker of that name for that host, never Ferry's stand-in for it.
  std::filesystem::path linker(std::string name, abi::Host host) const;
  // The folder of the libraries that programs for that host link. Fails if they were not built.
  std::filesystem::path librariesFor(abi::Host host) const;
};

// The arguments are the values of --cuda-path and of --rocm-path or --rocm-device-lib-path.
Toolchain findToolchain(const std::filesystem::path& cuda_path = {},
                        const std::filesystem::path& rocm_path = {});

}  // namespace ferry::driver
