// LLVM's kernel-language extension, for regions written as CUDA kernels are. It has the names of
// LLVM's header, whose own definitions are for GPUs and the host alone. See docs/ompx.md.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { ompx_dim_x, ompx_dim_y, ompx_dim_z };

// "aquire" is LLVM's spelling.
enum {
  ompx_relaxed = __ATOMIC_RELAXED,
  ompx_aquire = __ATOMIC_ACQUIRE,
  ompx_release = __ATOMIC_RELEASE,
  ompx_acq_rel = __ATOMIC_ACQ_REL,
  ompx_seq_cst = __ATOMIC_SEQ_CST
};

#define FERRY_OMPX_GRID_QUERIES(X) X(thread_id) X(block_dim) X(block_id) X(grid_dim)
#define FERRY_OMPX_SHUFFLED_TYPES(X) X(int, i) X(long, l) X(float, f) X(double, d)
#define FERRY_OMPX_ROUTINE __attribute__((__nothrow__))
#define FERRY_OMPX_INLINE static __inline__ __attribute__((__always_inline__, __nodebug__))

#define FERRY_OMPX_EACH(query)                                                      \
  FERRY_OMPX_ROUTINE int ompx_##query(int dimension);                               \
  FERRY_OMPX_INLINE int ompx_##query##_x(void) { return ompx_##query(ompx_dim_x); } \
  FERRY_OMPX_INLINE int ompx_##query##_y(void) { return ompx_##query(ompx_dim_y); } \
  FERRY_OMPX_INLINE int ompx_##query##_z(void) { return ompx_##query(ompx_dim_z); }
FERRY_OMPX_GRID_QUERIES(FERRY_OMPX_EACH)
#undef FERRY_OMPX_EACH

// Each makes the block's writes visible to the block, whatever the ordering.
FERRY_OMPX_ROUTINE void ompx_sync_block(int ordering);
FERRY_OMPX_ROUTINE void ompx_sync_block_acq_rel(void);
FERRY_OMPX_ROUTINE void ompx_sync_block_divergent(int ordering);

FERRY_OMPX_ROUTINE uint32_t __warpSize(void);
FERRY_OMPX_ROUTINE uint64_t ompx_ballot_sync(uint64_t mask, int condition);

#define FERRY_OMPX_EACH(type, letter)                                                             \
  FERRY_OMPX_ROUTINE type ompx_shfl_down_sync_##letter(uint64_t mask, type value, unsigned delta, \
                                                       int width);
FERRY_OMPX_SHUFFLED_TYPES(FERRY_OMPX_EACH)
#undef FERRY_OMPX_EACH

#ifdef __cplusplus
}

namespace ompx {

enum { dim_x, dim_y, dim_z };

// "acc_rel" too.
enum {
  relaxed = ompx_relaxed,
  aquire = ompx_aquire,
  release = ompx_release,
  acc_rel = ompx_acq_rel,
  seq_cst = ompx_seq_cst
};

#define FERRY_OMPX_EACH(query)                                                            \
  FERRY_OMPX_INLINE int query(int dimension) noexcept { return ompx_##query(dimension); } \
  FERRY_OMPX_INLINE int query##_x() noexcept { return ompx_##query(dim_x); }              \
  FERRY_OMPX_INLINE int query##_y() noexcept { return ompx_##query(dim_y); }              \
  FERRY_OMPX_INLINE int query##_z() noexcept { return ompx_##query(dim_z); }
FERRY_OMPX_GRID_QUERIES(FERRY_OMPX_EACH)
#undef FERRY_OMPX_EACH

FERRY_OMPX_INLINE void sync_block(int ordering = acc_rel) { ompx_sync_block(ordering); }
FERRY_OMPX_INLINE void sync_block_divergent(int ordering = acc_rel) {
  ompx_sync_block_divergent(ordering);
}

FERRY_OMPX_INLINE uint64_t ballot_sync(uint64_t mask, int condition) {
  return ompx_ballot_sync(mask, condition);
}

#define FERRY_OMPX_EACH(type, letter)                                                 \
  FERRY_OMPX_INLINE type shfl_down_sync(uint64_t mask, type value, unsigned delta,    \
                                        int width = static_cast<int>(__warpSize())) { \
    return ompx_shfl_down_sync_##letter(mask, value, delta, width);                   \
  }
FERRY_OMPX_SHUFFLED_TYPES(FERRY_OMPX_EACH)
#undef FERRY_OMPX_EACH

}  // namespace ompx
#endif

#undef FERRY_OMPX_GRID_QUERIES
#undef FERRY_OMPX_SHUFFLED_TYPES
#undef FERRY_OMPX_ROUTINE
#undef FERRY_OMPX_INLINE
