// The primitives of device/openmp/primitives.h for AMD's GPUs.
#pragma once

namespace ferry::devicert {

#ifdef __GFX9__
inline constexpr uint32_t kLanes = 64;
#else
inline constexpr uint32_t kLanes = 32;
#endif
inline constexpr bool kLockStep = true;
inline constexpr double kTicksPerSecond = 1e8;  // unless the host knows better

// The hidden kernel arguments start like this from code object version 5 on.
struct HiddenArguments {
  uint32_t block_count[3];
  uint16_t group_size[3];
};

FERRY_INLINE const __attribute__((address_space(4))) HiddenArguments* hiddenArguments() {
  using Pointer = const __attribute__((address_space(4))) HiddenArguments*;
  return (Pointer)__builtin_amdgcn_implicitarg_ptr();
}

FERRY_INLINE uint32_t threadInBlock() { return __builtin_amdgcn_workitem_id_x(); }
FERRY_INLINE uint32_t blockThreads() { return hiddenArguments()->group_size[0]; }
FERRY_INLINE uint32_t blockInGrid() { return __builtin_amdgcn_workgroup_id_x(); }
FERRY_INLINE uint32_t gridBlocks() { return hiddenArguments()->block_count[0]; }

// The hardware counts wavefronts, so the lanes of one must arrive together.
FERRY_INLINE void blockBarrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#ifdef __GFX9__
FERRY_INLINE LaneMask ballot(bool condition) { return __builtin_amdgcn_ballot_w64(condition); }
#else
FERRY_INLINE LaneMask ballot(bool condition) { return __builtin_amdgcn_ballot_w32(condition); }
#endif
FERRY_INLINE LaneMask ballotAmong(LaneMask mask, bool condition) {
  return ballot(condition) & mask;
}
FERRY_INLINE LaneMask activeLanes() { return ballot(true); }

// The lanes are together already; this keeps the compiler from parting them.
FERRY_INLINE void syncLanes(LaneMask /*mask*/) { __builtin_amdgcn_wave_barrier(); }

FERRY_INLINE int32_t shuffle(LaneMask /*mask*/, int32_t value, uint32_t source_lane) {
  return __builtin_amdgcn_ds_bpermute(source_lane * 4, value);
}

FERRY_INLINE void pause() { __builtin_amdgcn_s_sleep(1); }
FERRY_INLINE uint64_t clockTicks() { return __builtin_readsteadycounter(); }

}  // namespace ferry::devicert
