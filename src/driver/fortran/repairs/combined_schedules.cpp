#include "driver/fortran/repairs/combined_schedules.h"

namespace ferry::driver {

void dropCombinedSchedules(const fir::Module& host) {
  constexpr size_t kDistributeChunk = 2, kLoopChunk = 6;  // operand segments
  for (fir::Op loop : host.root().nested("omp.wsloop")) {
    fir::Op distribute = loop.parent();
    if (!distribute.is("omp.distribute")) continue;
    distribute.setSegment(kDistributeChunk, {});
    distribute.removeAttribute("dist_schedule_static");
    loop.setSegment(kLoopChunk, {});
    for (const char* name : {"schedule_kind", "schedule_mod", "schedule_simd"})
      loop.removeAttribute(name);
  }
}

}  // namespace ferry::driver
