#pragma once

#include <filesystem>
#include <vector>

#include "abi/arch.h"

namespace ferry::driver {

// The architectures of this machine's GPUs. Loads no driver unless the kernel has a GPU's device
// file. `root` is where /dev and /sys are.
std::vector<abi::Arch> nativeGpus(const std::filesystem::path& root = "/");

}  // namespace ferry::driver
