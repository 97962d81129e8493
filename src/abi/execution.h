// How the threads of a GPU kernel start. The passes tell the device runtime, as a constant.
#pragma once

#include <stdint.h>

namespace ferry::abi {

enum class Execution : uint32_t {
  // One thread runs the team's sequential code, and the others wait for its parallel regions.
  Generic,
  // Every thread runs the sequential code, and all meet at the end of each parallel region.
  Spmd,
  // As Spmd, but nothing depends on the end of the kernel's one parallel region.
  SpmdWithoutJoin,
};

}  // namespace ferry::abi
