// The environment variables that the runtime itself reads.
#pragma once

#include <cstdint>
#include <optional>

namespace ferry::runtime {

enum class OffloadPolicy { Default, Mandatory, Disabled };

struct Settings {
  OffloadPolicy offload = OffloadPolicy::Default;
  bool apu_maps = false;
  bool eager_zero_copy = false;
  std::optional<int> default_device;
  // This process's place among those that an MPI launcher started  on this node.
  std::optional<int> local_rank;
};

// Fails, naming the variable, on a value that makes no sense.
Settings readSettings();

// For before the host's OpenMP library reads the environment. It aborts on some values, and takes
// an empty limit for 1. So blank variables are removed, and a value that it cannot survive fails.
void screenHostSettings();

// What OpenMP's variables ask of one device's kernels; 0 for nothing.
struct TeamLimits {
  uint32_t teams = 0;    // OMP_NUM_TEAMS
  uint32_t threads = 0;  // the lesser of OMP_TEAMS_THREAD_LIMIT and OMP_THREAD_LIMIT
};

TeamLimits readTeamLimits(int device);

}  // namespace ferry::runtime
