// OpenMP's routines that ask about devices or choose among them. Those that libomp also has stand
// in front of its own, and so do their twins for Fortran's omp_lib.h.
#include <cstring>

#include "abi/device_traits.h"
#include "runtime/core/controls.h"
#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/host_openmp.h"
#include "runtime/core/routines/device_memory.h"
#include "runtime/core/runtime.h"
#include "runtime/core/tasks/target_tasks.h"

extern "C" int __kmpc_pause_resource(int kind);

namespace ferry::runtime {

namespace {

constexpr int kInvalidDevice = -2;  // omp_invalid_device
constexpr char kHostUid[] = "host";

int deviceCount() {
  return guarded([] { return Runtime::get().deviceCount(); });
}

}  // namespace

FERRY_EXPORT int omp_get_num_devices() { return deviceCount(); }
FERRY_EXPORT int omp_get_num_devices_() { return deviceCount(); }
FERRY_EXPORT int omp_get_initial_device() { return deviceCount(); }
FERRY_EXPORT int omp_get_initial_device_() { return deviceCount(); }
FERRY_EXPORT int omp_get_device_num() { return deviceCount(); }
FERRY_EXPORT int omp_get_device_num_() { return deviceCount(); }
// libomp looks for this one when it comes first.
FERRY_EXPORT int __tgt_get_num_devices() { return deviceCount(); }

FERRY_EXPORT int omp_get_default_device() { return guarded(defaultDevice); }
FERRY_EXPORT int omp_get_default_device_() { return guarded(defaultDevice); }

FERRY_EXPORT void omp_set_default_device(int number) {
  guarded([&] { setDefaultDevice(number); });
}
FERRY_EXPORT void omp_set_default_device_(const int* number) { omp_set_default_device(*number); }

FERRY_EXPORT void omp_set_num_teams(int teams) {
  setDefaultTeams(teams);
  FERRY_ORIGINAL(omp_set_num_teams)(teams);
}
FERRY_EXPORT void omp_set_num_teams_(const int* teams) { omp_set_num_teams(*teams); }

FERRY_EXPORT void omp_set_teams_thread_limit(int threads) {
  setDefaultTeamThreads(threads);
  FERRY_ORIGINAL(omp_set_teams_thread_limit)(threads);
}
FERRY_EXPORT void omp_set_teams_thread_limit_(const int* threads) {
  omp_set_teams_thread_limit(*threads);
}

// libomp's omp_pause_resource and omp_pause_resource_all hand devices to this.
FERRY_EXPORT int tgt_pause_resource(int kind, int number) {
  constexpr int kSoft = 1;
  constexpr int kHard = 2;
  constexpr int kAllDevices = -11;
  if (number == Runtime::kInitialDevice) return __kmpc_pause_resource(kind);
  if (kind != kSoft && kind != kHard) return 1;
  if (number != kAllDevices && (number < 0 || number >= deviceCount())) return 1;
  guarded([&] {
    tasks::finishAll();
    for (const auto& device : Runtime::get().devices())
      if (device->images().started() && (number == kAllDevices || number == device->number()))
        relinquish(*device, kind == kHard);
  });
  return 0;
}

FERRY_EXPORT const char* omp_get_uid_from_device(int number) {
  int count = deviceCount();
  if (!Runtime::get().namesDevice(number)) return nullptr;
  if (number == count || number == Runtime::kInitialDevice) return kHostUid;
  return Runtime::get().devices()[number]->info().uid.c_str();
}

// The test of a metadirective's `target_device` selector.
FERRY_EXPORT int __ferry_device_has_trait(int is_default, int number, const char* selector,
                                          const char* property) {
  int count = deviceCount();
  if (is_default) number = omp_get_default_device();
  if (!Runtime::get().namesDevice(number)) return 0;
  bool is_host = number == count || number == Runtime::kInitialDevice;
  abi::Arch arch = is_host ? abi::Arch{} : Runtime::get().devices()[number]->info().arch;
  return abi::hasTrait(abi::traitsOf(arch, abi::kThisHost, is_host), selector, property);
}

FERRY_EXPORT int omp_get_device_from_uid(const char* uid) {
  if (!uid) return kInvalidDevice;
  for (int number = deviceCount(); number >= 0; number--)
    if (std::strcmp(uid, omp_get_uid_from_device(number)) == 0) return number;
  return kInvalidDevice;
}

}  // namespace ferry::runtime
