// A spin lock that holds across the device, in a word that starts as zero.
//
// Where lanes run in lock-step, one that holds a lock cannot go on while another spins for it. So
// the lanes of a warp must take turns at the whole stretch from locking to unlocking: the runtime
// does so with eachLaneInTurn(), and compiler/passes/gpu/locks/serialize_locks.cpp arranges it for
// user code.
#pragma once

#include "device/openmp/atomic.h"

namespace ferry::devicert {

template <typename Word>
FERRY_INLINE bool tryLock(Word* word, Word held = 1) {
  Word expected = 0;
  if (!compareExchange<Scope::Device>(word, expected, held)) return false;
  fence<Order::Acquire, Scope::Device>();
  return true;
}

template <typename Word>
FERRY_INLINE void lock(Word* word, Word held = 1) {
  while (!tryLock(word, held)) pause();
}

template <typename Word>
FERRY_INLINE void unlock(Word* word) {
  fence<Order::Release, Scope::Device>();
  atomicStore<Scope::Device>(word, Word(0));
}

FERRY_INLINE bool isFirstOf(LaneMask lanes) {
  return lanes != 0 && lane() == uint32_t(__builtin_ctzll(lanes));
}

// Every lane stays in the loop until all are done, so the action cannot be moved out of it.
template <typename Action>
FERRY_INLINE void eachLaneInTurn(Action action) {
  if constexpr (!kLockStep) return action();
  bool done = false;
  for (LaneMask waiting = ballot(true); waiting != 0; waiting = ballot(!done)) {
    if (!isFirstOf(waiting)) continue;
    action();
    done = true;
  }
}

}  // namespace ferry::devicert
