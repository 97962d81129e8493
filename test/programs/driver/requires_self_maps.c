// Under `requires self_maps` neither mapped data nor declare-target variables are copied.
// FLAGS: -fopenmp-version=60
// DEVICES: cpu sim:mi300a hsa
// ARCHS: cpu,sim-amd,sm_90,gfx942
// ENV: HSA_XNACK=1
#pragma omp requires self_maps
#include "../check.h"

#pragma omp begin declare target
int global = 1;
static int local = 2;
#pragma omp end declare target

int main(void) {
  check_offloading();
  int* values = calloc(64, sizeof *values);
  size_t address = 0;
  global = 4, local = 5;
#pragma omp target map(to : values[0 : 64]) map(from : address)
  {
    address = (size_t)values;
    values[3] = global++ + local++;
  }
  CHECK(address == (size_t)values && values[3] == 9);
  CHECK(global == 5 && local == 6);
  free(values);
}
