// OpenMP's control variables that choose a device and shape its kernels.
#pragma once

#include "runtime/core/devices/device.h"

namespace ferry::runtime {

// The calling task's default device.
int defaultDevice();
void setDefaultDevice(int number);

// The device for a directive's device argument; null when it is to run on the host.
Device* deviceForDirective(int64_t argument);

// What omp_set_num_teams and omp_set_teams_thread_limit were last given on the host.
void setDefaultTeams(int teams);
void setDefaultTeamThreads(int threads);

// Fills in what the directive's clauses left open.
void applyTeamDefaults(const Device& device, hal::LaunchRequest& request);

}  // namespace ferry::runtime
