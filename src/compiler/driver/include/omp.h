// LLVM's omp.h, and the names that programs for AMD's compilers expect in it.
#pragma once

#include_next <omp.h>

// Hints for `omp atomic`. Ferry uses the hardware's instruction wherever that is safe, and under
// -munsafe-fp-atomics everywhere, so neither changes the code.
enum {
  AMD_fast_fp_atomics = omp_sync_hint_none,
  AMD_unsafe_fp_atomics = omp_sync_hint_none,
#ifdef __AMDGCN_UNSAFE_FP_ATOMICS__
  AMD_safe_fp_atomics
  __attribute__((unavailable("Ferry cannot exempt one atomic; drop -munsafe-fp-atomics"))) =
      omp_sync_hint_none,
#else
  AMD_safe_fp_atomics = omp_sync_hint_none,
#endif
};
