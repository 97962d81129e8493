#include "runtime/backends/sim/warp.h"

#include <algorithm>

namespace ferry::backends::sim {
namespace {

using abi::sim::WarpOp;

// What a shuffle gets from a lane that takes no part: a NaN, or an absurd integer.
constexpr uint64_t kPoison = 0x7ffbad007ffbad00;

template <typename Predicate>
Lanes lanesWhere(const Thread* threads, Lanes among, const Predicate& holds) {
  Lanes found = 0;
  forEachLane(among, [&](int lane) { found |= Lanes{holds(threads[lane])} << lane; });
  return found;
}

void complete(Thread* threads, Lanes group) {
  auto give = [&](const auto& result_of) {
    forEachLane(group, [&](int lane) { threads[lane].result = result_of(threads[lane]); });
  };
  const Thread& first = threads[std::countr_zero(group)];
  switch (first.op) {
    case WarpOp::Sync: return;
    case WarpOp::FirstLane: return give([&](const Thread&) { return first.value; });
    case WarpOp::Shuffle:
      return give([&](const Thread& thread) {
        return (group >> thread.operand & 1) != 0 ? threads[thread.operand].value : kPoison;
      });
    case WarpOp::Ballot: {
      Lanes votes = lanesWhere(threads, group, [](const Thread& each) { return each.value != 0; });
      return give([&](const Thread&) { return votes; });
    }
    case WarpOp::Match:
      return give([&](const Thread& thread) {
        return lanesWhere(threads, group,
                          [&](const Thread& each) { return each.value == thread.value; });
      });
  }
}

// The groups whose masks name no live lane that is elsewhere.
Lanes completeExchanges(const Warp& warp) {
  Lanes completed = 0;
  for (Lanes left = warp.exchanging; left != 0;) {
    const Thread& first = warp.threads[std::countr_zero(left)];
    Lanes group = lanesWhere(warp.threads, left, [&](const Thread& each) {
      return each.key == first.key && each.op == first.op;
    });
    left &= ~group;
    if ((first.key & warp.live & ~group) != 0) continue;
    complete(warp.threads, group);
    completed |= group;
  }
  return completed;
}

// The group that is furthest behind: see compiler/passes/sim/order_convergence.cpp.
Lanes completeEarliest(const Warp& warp) {
  uint64_t earliest = UINT64_MAX;
  Lanes group = 0;
  forEachLane(warp.converging, [&](int lane) {
    uint64_t key = warp.threads[lane].key;
    if (key < earliest) earliest = key, group = 0;
    group |= Lanes{key == earliest} << lane;
  });
  complete(warp.threads, group);
  return group;
}

}  // namespace

void Warp::completeOperations(bool lockstep) {
  ready = completeExchanges(*this);
  exchanging &= ~ready;
  Lanes on_their_way = lockstep ? deferred : deferred & ~spinning;
  if (ready != 0 || converging == 0 || on_their_way != 0) return;
  ready = completeEarliest(*this);
  converging &= ~ready;
}

}  // namespace ferry::backends::sim
