// Loops as Flang emits them: the runtime runs the loop and calls the body with each iteration's
// number. They have no schedule, so neighbouring threads get neighbouring iterations.
// compiler/passes/gpu/regions/inline_team_code.cpp writes out the loops that only distribute.
#include "abi/schedule.h"

#include "device/openmp/barrier.h"
#include "device/openmp/schedule.h"

namespace ferry::devicert {
namespace {

template <typename Count>
using Body = void (*)(Count iteration, void* captures);

// A 32-bit loop may be given more threads than it can count, so these two come in 64 bits.
template <typename Count>
FERRY_INLINE void runStrided(Body<Count> body, void* captures, Count trips, uint64_t first,
                             uint64_t stride) {
  if (first >= trips) return;
  auto step = Count(min<uint64_t>(stride, trips));
  Count last_to_step_from = trips - step;
  for (auto iteration = Count(first);; iteration += step) {
    body(iteration, captures);
    if (iteration >= last_to_step_from) return;
  }
}

// Flang leaves the closing barrier to the runtime.
template <typename Count>
FERRY_INLINE void runOnThreads(Body<Count> body, void* captures, Count trips, uint8_t flags) {
  Participant who = thisThread();
  bool serial = currentRegion().serial_loop;
  uint64_t first = serial && who.index != 0 ? trips : who.index;
  runStrided(body, captures, trips, first, serial ? 1 : who.count);
  if (flags != abi::kLoopHasNowait) teamBarrier();
}

template <typename Count>
FERRY_INLINE void runOnGrid(Body<Count> body, void* captures, Count trips) {
  Participant team = thisTeam();
  Participant thread = thisThread();
  runStrided(body, captures, trips, uint64_t(team.index) * thread.count + thread.index,
             uint64_t(team.count) * thread.count);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define FERRY_CALLBACK_LOOP(suffix, Count)                                                     \
  void __kmpc_for_static_loop_##suffix(void*, Body<Count> body, void* captures, Count trips,   \
                                       Count, Count, uint8_t flags) {                          \
    runOnThreads(body, captures, trips, flags);                                                \
  }                                                                                            \
  void __kmpc_distribute_for_static_loop_##suffix(void*, Body<Count> body, void* captures,     \
                                                  Count trips, Count, Count, Count, uint8_t) { \
    runOnGrid(body, captures, trips);                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

FERRY_CALLBACK_LOOP(4u, uint32_t)
FERRY_CALLBACK_LOOP(8u, uint64_t)

void __ferry_set_serial_loop(bool serial) { currentRegion().serial_loop = serial; }

}  // extern "C"

}  // namespace ferry::devicert
