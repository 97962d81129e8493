// Atomic operations that name their order and the threads that they are atomic for.
#pragma once

#include "device/openmp/primitives.h"

namespace ferry::devicert {

enum class Order {
  Relaxed = __ATOMIC_RELAXED,
  Acquire = __ATOMIC_ACQUIRE,
  Release = __ATOMIC_RELEASE,
  AcquireRelease = __ATOMIC_ACQ_REL,
  Sequential = __ATOMIC_SEQ_CST,
};

enum class Scope {
  Block = __MEMORY_SCOPE_WRKGRP,
  Device = __MEMORY_SCOPE_DEVICE,
  System = __MEMORY_SCOPE_SYSTEM,  // the host too
};

template <Order order, Scope scope>
FERRY_INLINE void fence() {
#ifdef __NVPTX__
  // Clang widens every scope to the system for this target, which makes a fence very slow.
  if constexpr (scope == Scope::Block) return __nvvm_membar_cta();
  if constexpr (scope == Scope::Device) return __nvvm_membar_gl();
#endif
  __scoped_atomic_thread_fence(static_cast<int>(order), static_cast<int>(scope));
}

// These are relaxed: a fence gives them their order.
template <Scope scope, typename T>
FERRY_INLINE T atomicLoad(const T* address) {
  T value;
  __scoped_atomic_load(address, &value, __ATOMIC_RELAXED, static_cast<int>(scope));
  return value;
}

template <Scope scope, typename T>
FERRY_INLINE void atomicStore(T* address, T value) {
  __scoped_atomic_store_n(address, value, __ATOMIC_RELAXED, static_cast<int>(scope));
}

// Returns the old value.
template <Scope scope, typename T>
FERRY_INLINE T atomicAdd(T* address, T value) {
  return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, static_cast<int>(scope));
}

template <Scope scope, typename T>
FERRY_INLINE void atomicMax(T* address, T value) {
  __scoped_atomic_fetch_max(address, value, __ATOMIC_RELAXED, static_cast<int>(scope));
}

template <Scope scope, typename T>
FERRY_INLINE void atomicOr(T* address, T value) {
  __scoped_atomic_fetch_or(address, value, __ATOMIC_RELAXED, static_cast<int>(scope));
}

// On failure `expected` becomes the value that was found.
template <Scope scope, typename T>
FERRY_INLINE bool compareExchange(T* address, T& expected, T desired) {
  return __scoped_atomic_compare_exchange(address, &expected, &desired, /*weak=*/false,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                          static_cast<int>(scope));
}

}  // namespace ferry::devicert
