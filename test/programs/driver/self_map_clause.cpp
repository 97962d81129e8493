// map(self) hands over the host's address for that item alone, in templates and lambdas too.
// FLAGS: -fopenmp-version=60
// DEVICES: cpu
// ARCHS: cpu,sm_90
#include <cstdint>

#include "../check.h"

template <typename T>
static void checkOnlyThatItemIsShared() {
  T shared[4] = {}, copied[4] = {};
  uintptr_t addresses[2];
#pragma omp target map(self, to : shared) map(to : copied) map(from : addresses)
  {
    addresses[0] = reinterpret_cast<uintptr_t>(shared);
    addresses[1] = reinterpret_cast<uintptr_t>(copied);
    shared[1] = copied[1] = 3;
  }
  CHECK(addresses[0] == reinterpret_cast<uintptr_t>(shared) && shared[1] == 3);
  CHECK(addresses[1] != reinterpret_cast<uintptr_t>(copied) && copied[1] == 0);
}

static void checkDataRegion() {
  double values[8] = {};
  auto enter = [](auto* data) {
#pragma omp target enter data map(self, to : data[0 : 8])
  };
  enter(values);
  CHECK(omp_get_mapped_ptr(values, omp_get_default_device()) == values);
#pragma omp target exit data map(close, delete : values)
  CHECK(!omp_target_is_present(values, omp_get_default_device()));
}

int main() {
  checkOnlyThatItemIsShared<int>();
  checkOnlyThatItemIsShared<double>();
  checkDataRegion();
}
