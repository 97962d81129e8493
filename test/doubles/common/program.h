// A double cannot run PTX or AMD machine code. It runs the same kernels' simulator image, which
// comes from the same IR, so a program for it is built with --offload-arch=sm_90,sim-nvidia or
// --offload-arch=gfx942,sim-amd.
#pragma once

#include <filesystem>
#include <vector>

#include "abi/image.h"

namespace ferry::doubles {

// Of an executable or a library. They last as long as the process.
const std::vector<abi::Image>& imagesOf(const std::filesystem::path& file);

struct Twins {
  const abi::Image& hardware;
  const abi::Payload& payload;
  const abi::Image& simulated;
};

// Looks in the loaded file that holds `code`, or else in the file that DOUBLE_PROGRAM names.
Twins findTwins(const void* code);

}  // namespace ferry::doubles
