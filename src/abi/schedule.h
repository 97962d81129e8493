// How the front ends' calls say that a loop's iterations are to be shared out.
#pragma once

#include <stdint.h>

namespace ferry::abi {

enum Schedule : int32_t {
  kStaticChunked = 33,
  kStatic = 34,
  kDynamic = 35,
  kGuided = 36,
  kRuntime = 37,
  kAuto = 38,
  kStaticSimd = 45,
  kOrderedOffset = 32,  // added to the first six
  kDistributeChunked = 91,
  kDistribute = 92,
};

// Without `monotonic` and `nonmonotonic`: every schedule of Ferry's is monotonic.
constexpr Schedule withoutModifiers(int32_t schedule) { return Schedule(schedule & 0xffff); }

constexpr bool isAmongTeams(Schedule schedule) {
  return schedule == kDistribute || schedule == kDistributeChunked;
}

// Of a schedule that is not among teams.
constexpr bool isOrdered(int64_t schedule) { return schedule >= kStaticChunked + kOrderedOffset; }

// Flang's loops on a device are calls that take the body as a function. This is the last argument
// of such a call, if no barrier is to follow the loop. Flang's own are 0 and 1.
inline constexpr unsigned char kLoopHasNowait = 2;

}  // namespace ferry::abi
