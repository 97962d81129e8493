#include "runtime/hal/grid_shape.h"

#include <gtest/gtest.h>

namespace ferry::hal {
namespace {

using abi::KernelMode;

LaunchShape onH100(const abi::KernelInfo& kernel, const LaunchRequest& request) {
  DeviceInfo device;
  device.arch = abi::parseArch("sm_90");
  device.compute_units = 132;
  device.max_teams = INT32_MAX;
  device.max_threads_per_team = 1024;
  return gridShape(device, kernel, request);
}

TEST(GridShape, ANoLoopKernelGetsAThreadForEachIteration) {
  LaunchShape shape = onH100({.mode = KernelMode::NoLoop}, {.threads = 64, .trip_count = 6401});
  EXPECT_EQ(shape.threads, 64);
  EXPECT_EQ(shape.teams, 101);
}

TEST(GridShape, AReductionGetsTheTeamsThatItsRegistersLeaveResident) {
  LaunchRequest large{.trip_count = 1 << 30};
  EXPECT_EQ(onH100({.mode = KernelMode::CrossTeamReduction, .registers = 32}, large).teams, 1056);
  EXPECT_EQ(onH100({.mode = KernelMode::CrossTeamReduction, .registers = 64}, large).teams, 528);
}

TEST(GridShape, AShortReductionGetsNoIdleTeams) {
  EXPECT_EQ(onH100({.mode = KernelMode::CrossTeamReduction}, {.trip_count = 1000}).teams, 4);
}

TEST(GridShape, AGenericKernelGetsAWarpBeyondItsBound) {
  EXPECT_EQ(onH100({.mode = KernelMode::Generic, .max_threads = 96}, {.threads = 500}).threads,
            128);
}

}  // namespace
}  // namespace ferry::hal
