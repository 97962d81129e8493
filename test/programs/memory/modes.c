// Zero-copy maps on an APU, with `close`, and declared variables that keep their own copy.
// ARCHS: cpu,sim-amd,gfx942
// DEVICES: cpu sim:mi300a sim:mi300x hsa
// ENV: HSA_XNACK=1 OMPX_APU_MAPS=1
#include "../check.h"

int scale = 2;
int* table;
#pragma omp declare target(scale, table)

static void maps_hand_over_the_host_address_and_still_count(void) {
  int device = omp_get_default_device(), cells[8] = {0};
  CHECK(omp_target_is_accessible(cells, sizeof cells, device));
#pragma omp target data map(to : cells)
  {
    CHECK(omp_get_mapped_ptr(cells, device) == cells);
#pragma omp target map(present, to : cells)
    cells[1] = 5;
  }
  CHECK(cells[1] == 5 && !omp_target_is_present(cells, device));
}

static void close_makes_a_copy(void) {
  int cell = 1;
#pragma omp target map(close, to : cell)
  cell = 2;
  CHECK(cell == 1);
}

static void declared_variables_are_refreshed_only_on_request(void) {
  int cells[2] = {0};
  table = cells;
  scale = 3;
#pragma omp target map(table[0 : 2])
  table[0] = scale;
#pragma omp target map(table[0 : 2]) map(always, to : scale)
  table[1] = scale;
  CHECK(cells[0] == 2 && cells[1] == 3);
}

int main(void) {
  check_offloading();
  maps_hand_over_the_host_address_and_still_count();
  close_makes_a_copy();
  declared_variables_are_refreshed_only_on_request();
}
