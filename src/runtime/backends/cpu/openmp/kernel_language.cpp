// What code written for CUDA needs of a team: memory of its own, shuffles and ballots.
//
// Each 32 members of a team are a warp. At a shuffle or a ballot a lane offers a value, and waits
// for the lanes that its mask names. Those that have left the region, or wait at a barrier, will
// never come. So once no member of the team is running, the lanes that are there go on alone.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>

#include "abi/kernel_language.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {

using abi::kCpuWarpLanes;

struct Warp {
  struct Lane {
    uint32_t mask;
    uint32_t source;
    uint64_t offered;
    uint64_t received = 0;
    uint32_t votes = 0;  // the lanes that offered anything but zero
  };

  std::atomic<uint32_t> waiting = 0;
  std::array<Lane, kCpuWarpLanes> lanes;
};

void FreeWarps::operator()(Warp* warps) const { delete[] warps; }

namespace {

uint32_t bit(uint32_t lane) { return uint32_t{1} << lane; }

bool nobodyRuns(const Team& team) {
  return team.in_warps + team.at_barrier + team.finished == team.size;
}

// With the team's lock held.
void release(Team& team, Warp& warp, uint32_t group) {
  uint32_t votes = 0;
  for (uint32_t lane = 0; lane < kCpuWarpLanes; lane++)
    if ((group & bit(lane)) && warp.lanes[lane].offered != 0) votes |= bit(lane);
  for (uint32_t lane = 0; lane < kCpuWarpLanes; lane++) {
    if (!(group & bit(lane))) continue;
    Warp::Lane& own = warp.lanes[lane];
    own.received = group & bit(own.source) ? warp.lanes[own.source].offered : own.offered;
    own.votes = votes;
  }
  team.in_warps -= std::popcount(group);
  warp.waiting &= ~group;
  team.changes.bump();
}

// The waiting lanes that have the same mask as this one.
uint32_t groupOf(const Warp& warp, uint32_t lane) {
  uint32_t group = 0, waiting = warp.waiting;
  for (uint32_t other = 0; other < kCpuWarpLanes; other++)
    if ((waiting & bit(other)) && warp.lanes[other].mask == warp.lanes[lane].mask)
      group |= bit(other);
  return group;
}

const Warp::Lane& meet(uint64_t mask, uint64_t offered, uint32_t delta, uint32_t width) {
  Thread& thread = currentThread();
  Team& team = thread.team;
  uint32_t lane = thread.number % kCpuWarpLanes, first = thread.number - lane;
  uint32_t named = mask & ((uint64_t{1} << std::min(team.size - first, kCpuWarpLanes)) - 1);
  std::unique_lock lock(team.lock);
  if (!team.warps) team.warps.reset(new Warp[(team.size + kCpuWarpLanes - 1) / kCpuWarpLanes]);
  Warp& warp = team.warps.get()[first / kCpuWarpLanes];
  warp.lanes[lane] = {
      named, abi::laneBelow(lane, delta, std::min(width, kCpuWarpLanes)) % kCpuWarpLanes, offered};
  warp.waiting |= bit(lane);
  team.in_warps++;
  auto released = [&] { return !(warp.waiting & bit(lane)); };
  if ((named & ~warp.waiting) == 0 && (named & ~groupOf(warp, lane)) == 0)
    release(team, warp, groupOf(warp, lane));
  while (!released()) {
    lock.unlock();
    team.changes.waitUntil([&] { return released() || nobodyRuns(team); });
    lock.lock();
    if (!released() && nobodyRuns(team)) release(team, warp, groupOf(warp, lane));
  }
  return warp.lanes[lane];
}

template <typename T>
T shuffleDown(uint64_t mask, T value, uint32_t delta, int32_t width) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  std::memcpy(&value, &meet(mask, bits, delta, width).received, sizeof value);
  return value;
}

uint64_t ballot(uint64_t mask, int32_t condition) {
  return meet(mask, condition != 0, 0, kCpuWarpLanes).votes;
}

void setTeamMemory(void** addresses) { currentThread().team.group.team_memory = addresses; }
void** teamMemory() { return currentThread().team.group.team_memory; }

}  // namespace

EntryPoints kernelLanguageEntryPoints() {
  return {{"ompx_ballot_sync", ballot},
          {"ompx_shfl_down_sync_i", shuffleDown<int32_t>},
          {"ompx_shfl_down_sync_l", shuffleDown<int64_t>},
          {"ompx_shfl_down_sync_f", shuffleDown<float>},
          {"ompx_shfl_down_sync_d", shuffleDown<double>},
          {"__ferry_team_set_memory", setTeamMemory},
          {"__ferry_team_memory", teamMemory}};
}

}  // namespace ferry::backends::cpu
