// Shuffles, ballots and active masks give what each vendor's hardware gives.
// ARCHS: sim,sm_90,gfx942
// DEVICES: sim:h100 sim:mi300x cuda hsa
// SEEDS: 5
#include <stdint.h>

#include "../check.h"

enum { THREADS = 128 };

#pragma omp begin declare target
#if defined(__AMDGCN__)
enum { NVIDIA = 0, AMD = 1 };
#ifdef __GFX9__
enum { LANES = 64 };
#else
enum { LANES = 32 };
#endif
static uint64_t lanes_with(int vote) { return __builtin_amdgcn_ballot_w64(vote); }
static uint64_t active_lanes(void) { return __builtin_amdgcn_ballot_w64(1); }
static int from_lane(int value, int lane) { return __builtin_amdgcn_ds_bpermute(4 * lane, value); }
static int own_lane(void) {
  return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}
#elif defined(__NVPTX__)
enum { NVIDIA = 1, AMD = 0, LANES = 32 };
static uint64_t lanes_with(int vote) { return __nvvm_vote_ballot_sync(~0U, vote); }
static uint64_t active_lanes(void) { return __nvvm_activemask(); }
static int from_lane(int value, int lane) { return __nvvm_shfl_sync_idx_i32(~0U, value, lane, 31); }
static int own_lane(void) { return __nvvm_read_ptx_sreg_laneid(); }
#else  // the host's copy of the regions never runs
enum { NVIDIA = 0, AMD = 0, LANES = 1 };
static uint64_t lanes_with(int vote) { return vote; }
static uint64_t active_lanes(void) { return 1; }
static int from_lane(int value, int lane) { return value + lane; }
static int own_lane(void) { return 0; }
#endif

static uint64_t every_lane(void) { return ~UINT64_C(0) >> (64 - LANES); }

__attribute__((noinline)) static uint64_t active_lanes_in_a_call(void) { return active_lanes(); }
#pragma omp end declare target

// Each thread checks one thing, and says whether it held.
#define CHECK_EVERY_THREAD(...)                                                                    \
  do {                                                                                             \
    int held[THREADS] = {0};                                                                       \
    _Pragma("omp target parallel num_threads(THREADS) thread_limit(THREADS) map(tofrom : held)") { \
      int thread = omp_get_thread_num(), lane = thread % LANES, ok = 1;                            \
      __VA_ARGS__;                                                                                 \
      held[thread] = ok;                                                                           \
    }                                                                                              \
    for (int i = 0; i < THREADS; i++) CHECK(held[i]);                                              \
  } while (0)

static void shuffles_and_ballots_span_the_warp(void) {
  CHECK_EVERY_THREAD({
    ok &= own_lane() == lane;
    ok &= from_lane(thread, LANES - 1 - lane) == thread - lane + LANES - 1 - lane;
    ok &= lanes_with(lane % 4 == 1) == (0x2222222222222222 & every_lane());
  });
}

static void nvidia_shuffles_stay_in_their_segment(void) {
#ifdef __NVPTX__
  enum { SEGMENTS_OF_8 = (32 - 8) << 8 };
#define SHUFFLE(mode, by, clamp) \
  __nvvm_shfl_sync_##mode##_i32(~0U, lane, by, SEGMENTS_OF_8 | (clamp))
#else
#define SHUFFLE(mode, by, clamp) (-1)
#endif
  CHECK_EVERY_THREAD(if (NVIDIA) {
    ok &= SHUFFLE(down, 3, 31) == (lane % 8 + 3 < 8 ? lane + 3 : lane);
    ok &= SHUFFLE(up, 3, 0) == (lane % 8 >= 3 ? lane - 3 : lane);
    ok &= SHUFFLE(bfly, 5, 31) == (lane ^ 5);
    ok &= SHUFFLE(idx, 2, 31) == lane / 8 * 8 + 2;
  });
}

// NVIDIA promises no reconvergence, so only AMD's answer is known.
static void amd_lanes_reconverge(void) {
  CHECK_EVERY_THREAD(if (AMD) {
    for (int turn = 0; turn <= lane % 4; turn++) {
      uint64_t still_here = 0x1111111111111111U * (0xf << turn & 0xf) & every_lane();
      ok &= active_lanes() == still_here;
      if (lane % 2) ok &= active_lanes_in_a_call() == (still_here & 0xaaaaaaaaaaaaaaaa);
    }
    ok &= active_lanes_in_a_call() == every_lane();
  });
}

static void amd_lanes_reconverge_with_different_stacks(void) {
  CHECK_EVERY_THREAD(if (AMD) {
    if (lane % 2) {
      volatile char* extra = __builtin_alloca(lane);
      extra[0] = 1;
    }
    ok &= active_lanes() == every_lane() && active_lanes_in_a_call() == every_lane();
  });
}

int main(void) {
  check_offloading();
  shuffles_and_ballots_span_the_warp();
  nvidia_shuffles_stay_in_their_segment();
  amd_lanes_reconverge();
  amd_lanes_reconverge_with_different_stacks();
}
