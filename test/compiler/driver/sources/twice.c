#include <omp.h>

// Gives 0 unless the region really ran on a device.
int twice(int x) {
#pragma omp target map(tofrom : x)
  x = omp_is_initial_device() ? 0 : 2 * x;
  return x;
}
