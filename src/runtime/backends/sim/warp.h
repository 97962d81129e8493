#pragma once

#include <bit>
#include <cstdint>

#include "abi/simulator.h"
#include "runtime/backends/common/fiber.h"

namespace ferry::backends::sim {

// A set of lanes, one bit each.
using Lanes = uint64_t;

template <typename Visit>
void forEachLane(Lanes lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

// A thread that has started and is not running.
struct Thread {
  Fiber fiber;
  char* stack_limit;
  const abi::sim::Site* site;  // where it waits
  // The warp operation that it waits in. Lanes belong together when they have the same `key`: the
  // mask, or else the depth of calls and the place's order.
  uint64_t key;
  uint64_t value;
  uint64_t result;
  uint32_t operand;
  abi::sim::WarpOp op;
};

// A live lane is running, or is in one of `ready`, `deferred`, `exchanging` and `converging`, or
// waits at a barrier.
struct Warp {
  Thread* threads = nullptr;
  Lanes live = 0;
  Lanes unstarted = 0;
  Lanes ready = 0;
  Lanes deferred = 0;  // ready in the team's next round
  Lanes exchanging = 0;
  Lanes converging = 0;
  Lanes spinning = 0;  // last seen in a state that they had been in before

  // For when no lane is ready: completes the warp operations that can be, and readies their lanes.
  // In `lockstep`, lanes that converge wait even for those that spin.
  void completeOperations(bool lockstep);
};

}  // namespace ferry::backends::sim
