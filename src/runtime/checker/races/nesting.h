// A thread's way through tasks and nested parallel regions. It sets its state aside on entering
// one, takes on that of whoever started it, and keeps the tree of strands.h up to date.
#pragma once

#include "runtime/checker/races/threads.h"

namespace ferry::checker::nesting {

// When no kernel is running.
void forgetAll();

// `number` is the forking thread's own in the outermost region, if other threads will look for it.
void fork(Thread& thread, std::optional<uint32_t> number);
void join(Thread& thread);
// `forker` is that number, for a thread that did not fork itself.
void beginMember(Thread& thread, bool forked, uint32_t team, std::optional<uint32_t> forker);
void endMember(Thread& thread);
void barrier(Thread& thread);
void beginIteration(Thread& thread, uint64_t iteration);
void endLoop(Thread& thread);
void addVariable(const Thread& thread, Range variable);

// For the steps from Step::Spawn on.
void takeTaskStep(Thread& thread, abi::check::Step step, uint64_t first, uint64_t second);

}  // namespace ferry::checker::nesting
