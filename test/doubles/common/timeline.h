// Asynchronous work, done as late and as far out of order as its dependences allow, so that a
// missing wait gives a wrong answer every time rather than now and then. A step runs only while
// someone waits, after a poll, or once it has been left alone for a long time; and of the steps
// that may run, the newest goes first. Steps run one at a time, unless one takes so long that
// it may be waiting for another.
//
// Everything here is called with stateMutex() held, and steps run with it held.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>

namespace ferry::doubles {

struct Step {
  std::function<void()> run;
  std::function<bool()> ready = [] { return true; };
  uint64_t pushed_at = 0;
};

// Steps that run in order. One stays at the front while it runs.
using Lane = std::deque<Step>;

namespace timeline {

void push(const std::shared_ptr<Lane>& lane, Step step);

// Runs steps until `condition` holds. A violation if nothing that is left can make it hold.
void runUntil(const std::function<bool()>& condition);

// Lets one step run, some time after this call.
void nudge();

// For a step that takes long: lets other threads call the library meanwhile.
void unlocked(const std::function<void()>& work);

}  // namespace timeline
}  // namespace ferry::doubles
