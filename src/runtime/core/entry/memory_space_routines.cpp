// OpenMP 6.0's routines that name the memory of devices.
#include <algorithm>
#include <numeric>

#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/routines/allocators.h"
#include "runtime/core/runtime.h"

namespace ferry::runtime {
namespace {

using allocators::Handle;

constexpr Handle kNull = 0;

Handle spaceFor(int count, const int* numbers, bool with_host, Handle base) {
  return guarded([&] {
    Runtime& runtime = Runtime::get();
    if (count < 1 || !numbers) return kNull;
    allocators::MemorySpace space{.with_host = with_host, .base = base};
    for (int number : std::span(numbers, count)) {
      if (!runtime.namesDevice(number)) return kNull;
      if (number == runtime.deviceCount() || number == Runtime::kInitialDevice)
        space.with_host = true;
      else if (std::ranges::count(space.devices, number) == 0)
        space.devices.push_back(number);
    }
    std::ranges::sort(space.devices);
    return allocators::handleOf(space);
  });
}

Handle spaceForAll(Handle base) {
  std::vector<int> numbers(guarded([] { return Runtime::get().deviceCount(); }) + 1);
  std::iota(numbers.begin(), numbers.end(), 0);
  return spaceFor(std::ssize(numbers), numbers.data(), true, base);
}

Handle allocatorFor(Handle space) {
  return space == kNull ? kNull : guarded([&] { return allocators::allocatorFor(space); });
}

}  // namespace

// Each comes as a space and as an allocator. Flang's
// omp_lib calls them under their Fortran names, with the arguments by reference.
#define FERRY_SPACE_ROUTINES(name, space, parameters, fortran_parameters, fortran_arguments) \
  FERRY_EXPORT Handle omp_get_##name##_memspace parameters { return space; }                 \
  FERRY_EXPORT Handle omp_get_##name##_allocator parameters { return allocatorFor(space); }  \
  FERRY_EXPORT Handle omp_get_##name##_memspace_ fortran_parameters {                        \
    return omp_get_##name##_memspace fortran_arguments;                                      \
  }                                                                                          \
  FERRY_EXPORT Handle omp_get_##name##_allocator_ fortran_parameters {                       \
    return omp_get_##name##_allocator fortran_arguments;                                     \
  }

FERRY_SPACE_ROUTINES(devices, spaceFor(count, numbers, false, base),
                     (int count, const int* numbers, Handle base),
                     (const int* count, const int* numbers, const Handle* base),
                     (*count, numbers, *base))
FERRY_SPACE_ROUTINES(devices_and_host, spaceFor(count, numbers, true, base),
                     (int count, const int* numbers, Handle base),
                     (const int* count, const int* numbers, const Handle* base),
                     (*count, numbers, *base))
FERRY_SPACE_ROUTINES(device, spaceFor(1, &number, false, base), (int number, Handle base),
                     (const int* number, const Handle* base), (*number, *base))
FERRY_SPACE_ROUTINES(device_and_host, spaceFor(1, &number, true, base), (int number, Handle base),
                     (const int* number, const Handle* base), (*number, *base))
FERRY_SPACE_ROUTINES(devices_all, spaceForAll(base), (Handle base), (const Handle* base), (*base))

// Each device of a space is one resource.
FERRY_EXPORT int omp_get_memspace_num_resources(Handle space) {
  const allocators::MemorySpace* made = allocators::memorySpace(space);
  return made && !made->devices.empty() ? std::ssize(made->devices) : space != kNull;
}
FERRY_EXPORT int omp_get_memspace_num_resources_(const Handle* space) {
  return omp_get_memspace_num_resources(*space);
}

FERRY_EXPORT Handle omp_get_submemspace(Handle space, int count, const int* resources) {
  if (count < 1 || !resources) return kNull;
  const allocators::MemorySpace* made = allocators::memorySpace(space);
  std::vector<int> numbers;
  for (int resource : std::span(resources, count)) {
    if (resource < 0 || resource >= omp_get_memspace_num_resources(space)) return kNull;
    if (made && !made->devices.empty()) numbers.push_back(made->devices[resource]);
  }
  return numbers.empty() ? space : spaceFor(count, numbers.data(), made->with_host, made->base);
}
FERRY_EXPORT Handle omp_get_submemspace_(const Handle* space, const int* count,
                                         const int* resources) {
  return omp_get_submemspace(*space, *count, resources);
}

}  // namespace ferry::runtime
