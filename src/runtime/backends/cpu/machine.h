// The part of this machine that the process may use. All cpu devices share it.
#pragma once

#include <sched.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "abi/cpu_runtime.h"

namespace ferry::backends::cpu {

struct Machine {
  cpu_set_t processors;  // where workers may run
  uint32_t cores;        // how many threads to keep busy
  uint32_t max_threads;  // in one team
  abi::VectorLevel vector_level;
  uint64_t memory_bytes;
  uint64_t cache_bytes;  // of the last level
  size_t stack_bytes;    // of a worker
  size_t fiber_stack_bytes;
};

// The first call fails on a setting that makes no sense.
const Machine& machine();

// What the kernel could hand out now without killing anything.
uint64_t availableMemory();

// An OpenMP variable as it applies to devices: NAME_DEV, else NAME_ALL, else NAME.
std::string deviceVariable(const std::string& name);

}  // namespace ferry::backends::cpu
