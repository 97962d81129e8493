// The primitives of device/openmp/primitives.h for NVIDIA GPUs, from Volta on.
#pragma once

namespace ferry::devicert {

inline constexpr uint32_t kLanes = 32;
inline constexpr bool kLockStep = false;
inline constexpr double kTicksPerSecond = 1e9;

FERRY_INLINE uint32_t threadInBlock() { return __nvvm_read_ptx_sreg_tid_x(); }
FERRY_INLINE uint32_t blockThreads() { return __nvvm_read_ptx_sreg_ntid_x(); }
FERRY_INLINE uint32_t blockInGrid() { return __nvvm_read_ptx_sreg_ctaid_x(); }
FERRY_INLINE uint32_t gridBlocks() { return __nvvm_read_ptx_sreg_nctaid_x(); }

// Not the aligned form: threads may arrive at different instructions.
FERRY_INLINE void blockBarrier() { __nvvm_barrier_sync(0); }

FERRY_INLINE LaneMask ballot(bool condition) {
  return __nvvm_vote_ballot_sync(__nvvm_activemask(), condition);
}

FERRY_INLINE LaneMask ballotAmong(LaneMask mask, bool condition) {
  return __nvvm_vote_ballot_sync(static_cast<uint32_t>(mask), condition);
}

FERRY_INLINE LaneMask activeLanes() { return __nvvm_activemask(); }
FERRY_INLINE void syncLanes(LaneMask mask) { __nvvm_bar_warp_sync(static_cast<uint32_t>(mask)); }

FERRY_INLINE int32_t shuffle(LaneMask mask, int32_t value, uint32_t source_lane) {
  return __nvvm_shfl_sync_idx_i32(static_cast<uint32_t>(mask), value, source_lane, kLanes - 1);
}

// Clang has no builtin for these two.
void nanosleep(uint32_t nanoseconds) __asm__("llvm.nvvm.nanosleep");
uint64_t clockTicks() __asm__("llvm.nvvm.read.ptx.sreg.globaltimer");

FERRY_INLINE void pause() { nanosleep(32); }

}  // namespace ferry::devicert
