#pragma once

#include <cstdint>
#include <string>

#include "abi/arch.h"

namespace ferry::hal {

struct DeviceInfo {
  std::string backend;  // "cpu", "sim", "cuda" or "hsa"
  std::string name;
  std::string uid;  // the same in every run on this machine
  abi::Arch arch;   // on AMD, `xnack` is On or Off as this process has it
  uint64_t memory_bytes = 0;

  uint32_t compute_units = 1;  // multiprocessors, CUs or cores
  uint32_t max_teams = 1;
  uint32_t max_threads_per_team = 1;
  uint32_t max_threads_per_unit = 1;
  uint64_t shared_bytes_per_team = 0;
  uint32_t clock_kilohertz = 0;  // behind omp_get_wtime; 0 for the architecture's usual rate

  // Host and device have one memory.
  bool is_apu = false;
  // Why kernels cannot follow ordinary host pointers; empty when they can.
  std::string why_no_host_access;
  // Queue operations run on the calling thread and are done when they return, and device memory
  // is addressable by the host. Overlap then takes a thread, which the runtime provides.
  bool synchronous = false;
  // It reports a kernel that uses freed memory, if told what a pool does with its allocations.
  bool watches_pools = false;
  // So a kernel that stops the program on purpose halts instead, until abandonWork().
  bool traps_dump_core = false;

  bool reachesHostMemory() const { return why_no_host_access.empty(); }
};

}  // namespace ferry::hal
