// Threads of a team that wait for each other share a system thread. Each runs until it has to wait,
// and then lets the next one go on. One gets a stack of its own only if an earlier one is waiting.
#pragma once

#include "runtime/backends/cpu/thread_pool.h"

namespace ferry::backends::cpu {

// Runs work(index) for each index of the range, on the calling system thread.
void runAsFibers(Range indices, Work work);

// Whether the caller has to wait by `yieldWhileWaiting`: to block would stop other fibers too.
bool sharesSystemThread();

// Makes a variable of the system thread's one of which each fiber has its own, at first zero.
void keepWithFiber(void* variable, size_t bytes);

// Whether the caller runs on a stack other than its system thread's.
bool isOnFiberStack();

// One step of a wait. When no fiber has got anywhere for a while, the system thread rests.
void yieldWhileWaiting();
void endWait();

template <typename Condition>
void yieldUntil(Condition holds) {
  while (!holds()) yieldWhileWaiting();
  endWait();
}

// Called before an operation that a program could spin on. Yields once in so many calls.
void yieldNowAndThen();

}  // namespace ferry::backends::cpu
