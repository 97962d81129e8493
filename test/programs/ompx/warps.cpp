// Shuffles and ballots, in whole warps, in parts of them, and with a last warp that is not full.
// SEEDS: 3
#include <ompx.h>

#include "../check.h"

template <typename T>
static T sumOfWarp(T value) {
  for (unsigned delta = __warpSize() / 2; delta > 0; delta /= 2)
    value += ompx::shfl_down_sync(~0UL, value, delta);
  return value;
}

static bool shufflesAreRight(long own, int lane) {
  bool right =
      ompx::shfl_down_sync(~0UL, static_cast<int>(own), 3, 8) == (lane % 8 < 5 ? own + 3 : own);
  right &= ompx::shfl_down_sync(~0UL, own << 33, 1, 4) == (lane % 4 < 3 ? own + 1 : own) << 33;
  right &= ompx::shfl_down_sync(~0UL, own + 0.5F, 0) == own + 0.5F;
  return right;
}

int main() {
  constexpr int kTeams = 3, kThreads = 136;
  int right[kTeams][kThreads];
  double sums[kTeams];
  // clang-format off
#pragma omp target teams ompx_bare num_teams(kTeams) thread_limit(8, kThreads / 8) \
    map(from : right, sums)
  // clang-format on
  {
    int team = ompx::block_id_x(), own = 8 * ompx::thread_id_y() + ompx::thread_id_x();
    int lanes = static_cast<int>(__warpSize()), lane = own % lanes;
    bool good = shufflesAreRight(own, lane);

    uint64_t present = own < 128 ? ~0UL >> (64 - lanes) : 0xff;
    good &= ompx::ballot_sync(~0UL, lane % 2) == (present & 0xaaaaaaaaaaaaaaaa);
    uint64_t half = lane % 8 < 4 ? 0x0f0f0f0f0f0f0f0f : 0xf0f0f0f0f0f0f0f0;
    good &= ompx::ballot_sync(half, 1) == (half & present);

    // The other warps wait at the barrier meanwhile.
    if (own < lanes) {
      double sum = sumOfWarp(team + 0.25) / lanes;
      if (own == 0) sums[team] = sum;
    }
    ompx::sync_block();
    right[team][own] = good;
    // Lanes that have left the kernel are not waited for.
    if (lane >= 3 && lane < 6) right[team][own] &= ompx::ballot_sync(~0UL, 1) == 0x38;
  }
  for (int team = 0; team < kTeams; team++) {
    CHECK(sums[team] == team + 0.25);
    for (int own = 0; own < kThreads; own++) CHECK(right[team][own]);
  }
}
