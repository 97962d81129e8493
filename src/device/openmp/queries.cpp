// The omp_* routines that ask about, or set, the state of threads, teams and the device. Flang's
// omp_lib binds to the same names.
#include "device/openmp/host_variables.h"
#include "device/openmp/region.h"

namespace ferry::devicert {
namespace {

FERRY_INLINE const abi::DeviceEnvironment& environment() {
  return flat(__ferry_device_environment);
}

FERRY_INLINE Controls& controls() { return currentRegion().controls; }

// The value at one level of nesting, given that of the outermost region and of all others.
FERRY_INLINE int32_t atLevel(int32_t level, uint32_t outermost, int32_t otherwise) {
  if (level < 0 || uint32_t(level) > currentRegion().level) return -1;
  return level == 1 ? int32_t(outermost) : otherwise;
}

FERRY_INLINE double ticksPerSecond() {
  uint32_t kilohertz = kLockStep ? environment().clock_kilohertz : 0;  // only AMD's vary
  return kilohertz != 0 ? 1e3 * kilohertz : kTicksPerSecond;
}

}  // namespace

extern "C" {

int32_t omp_get_thread_num() { return currentRegion().thread_num; }
int32_t omp_get_num_threads() { return currentRegion().num_threads; }
int32_t omp_get_thread_limit() { return threadLimit(currentRegion().execution); }
int32_t omp_get_team_num() { return blockInGrid(); }
int32_t omp_get_num_teams() { return gridBlocks(); }
// No bound is set for later teams constructs, whatever this launch has.
int32_t omp_get_max_teams() { return 0; }
int32_t omp_get_teams_thread_limit() { return omp_get_thread_limit(); }

int32_t omp_get_level() { return currentRegion().level; }
int32_t omp_in_parallel() { return currentRegion().outer_num_threads > 1; }
int32_t omp_get_active_level() { return omp_in_parallel(); }
int32_t omp_get_ancestor_thread_num(int32_t level) {
  return atLevel(level, currentRegion().outer_thread_num, 0);
}
int32_t omp_get_team_size(int32_t level) {
  return atLevel(level, currentRegion().outer_num_threads, 1);
}

void omp_set_num_threads(int32_t threads) {
  if (threads > 0) controls().requested_threads = threads;
}
int32_t omp_get_max_threads() {
  uint32_t requested = controls().requested_threads;
  return requested != 0 ? int32_t(requested) : omp_get_thread_limit();
}

void omp_set_dynamic(int32_t dynamic) { controls().dynamic = dynamic != 0; }
int32_t omp_get_dynamic() { return controls().dynamic; }

int32_t omp_get_supported_active_levels() { return 1; }
int32_t omp_get_max_active_levels() { return controls().max_active_levels; }
void omp_set_max_active_levels(int32_t levels) {
  if (levels >= 0) controls().max_active_levels = min(levels, omp_get_supported_active_levels());
}
void omp_set_nested(int32_t nested) {
  if (nested) omp_set_max_active_levels(omp_get_supported_active_levels());
}
int32_t omp_get_nested() { return 0; }

void omp_set_schedule(int32_t kind, int32_t chunk) {
  controls().schedule_kind = kind;
  controls().schedule_chunk = max(chunk, 0);
}
void omp_get_schedule(int32_t* kind, int32_t* chunk) {
  *kind = controls().schedule_kind;
  *chunk = controls().schedule_chunk;
}

int32_t omp_get_cancellation() { return 0; }

// A GPU has no places.
int32_t omp_get_proc_bind() { return 0; }
int32_t omp_get_num_places() { return 0; }
int32_t omp_get_place_num() { return -1; }
int32_t omp_get_place_num_procs(int32_t /*place*/) { return 0; }
void omp_get_place_proc_ids(int32_t /*place*/, int32_t* /*ids*/) {}
int32_t omp_get_partition_num_places() { return 0; }
void omp_get_partition_place_nums(int32_t* /*places*/) {}

int32_t omp_is_initial_device() { return 0; }
int32_t omp_get_device_num() { return environment().device_num; }
int32_t omp_get_default_device() { return environment().device_num; }
int32_t omp_get_num_devices() { return environment().num_devices; }
int32_t omp_get_initial_device() { return environment().num_devices; }
int32_t omp_get_num_procs() { return int32_t(environment().compute_units * kLanes); }

double omp_get_wtime() { return double(clockTicks()) / ticksPerSecond(); }
double omp_get_wtick() { return 1 / ticksPerSecond(); }

}  // extern "C"

}  // namespace ferry::devicert
