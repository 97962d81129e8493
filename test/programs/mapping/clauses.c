// Sections, private arrays, held and declared variables, and strided updates.
// FLAGS: -fopenmp-extensions
#include <stdint.h>
#include <string.h>

#include "../check.h"

int counter = 5;
int* global_pointer;
#pragma omp declare target(counter, global_pointer)
int linked[4] = {1, 2, 3, 4};
#pragma omp declare target link(linked)

static int present(const void* host) {
  return omp_target_is_present(host, omp_get_default_device());
}

static void a_pointer_matches_a_section_taken_from_it(void) {
  int cells[32] = {0}, *pointer = cells;
#pragma omp target data map(pointer[10 : 5])
#pragma omp target
  pointer[12] = 1;
  CHECK(cells[12] == 1);
}

static void an_unmapped_pointer_keeps_its_value(void) {
  int cell = 0, *pointer = &cell;
  uintptr_t seen = 0;
#pragma omp target map(from : seen)
  seen = (uintptr_t)pointer;
  CHECK(seen == (uintptr_t)&cell);
}

static void an_implicit_map_uses_the_part_that_is_present(void) {
  int cells[32] = {0};
#pragma omp target data map(cells[4 : 4])
#pragma omp target
  cells[5] = 1;
  CHECK(cells[5] == 1 && !present(cells + 4));
}

static void private_arrays_are_copies(void) {
  char letters[3] = "ab";
  double large[5000] = {[4999] = 2}, sum = 0;
#pragma omp target firstprivate(letters, large) map(from : sum)
  {
    sum = letters[1] + large[4999];
    large[4999] = 0;
  }
  CHECK(sum == 'b' + 2 && large[4999] == 2);
}

static void delete_leaves_a_held_mapping(void) {
  int cell = 1;
#pragma omp target data map(ompx_hold, tofrom : cell)
  {
#pragma omp target exit data map(delete : cell)
    CHECK(present(&cell));
#pragma omp target map(alloc : cell)
    cell = 2;
  }
  CHECK(cell == 2 && !present(&cell));
}

static void a_false_condition_maps_nothing(int offload) {
  int on_host = 0;
#pragma omp target enter data map(to : on_host) if (offload)
#pragma omp target map(from : on_host) if (offload)
  on_host = omp_is_initial_device();
  CHECK(on_host && !present(&on_host));
}

static void declared_variables_have_their_own_copy(void) {
  int seen = 0, cells[2] = {8, 9};
  counter = 6;
#pragma omp target map(counter) map(from : seen)
  seen = counter++;
  CHECK(seen == 5 && counter == 6);
  counter = 0;
#pragma omp target update from(counter)
  CHECK(counter == 6);

  global_pointer = cells;
#pragma omp target map(global_pointer[0 : 2])
  global_pointer[0] += global_pointer[1];
  CHECK(cells[0] == 17 && global_pointer == cells);

  CHECK(!present(linked));
#pragma omp target map(linked)
  linked[0] += linked[3];
  CHECK(linked[0] == 5 && !present(linked));
}

static void device_addresses_are_aligned_and_handed_out(void) {
  char cells[100], *inside = NULL;
#pragma omp target data map(cells) use_device_addr(cells)
  {
    inside = &cells[3];
#pragma omp target has_device_addr(cells)
    cells[3] = 42;
  }
  CHECK((uintptr_t)inside % 256 == 3 && cells[3] == 42);
}

static void strided_updates_copy_only_their_elements(int count) {
  int line[12] = {0}, grid[6][8] = {0};
  struct {
    long before;
    int cells[8];
  } record = {0};
#pragma omp target data map(line, grid, record)
  {
    memset(line, 1, sizeof line);
    memset(grid, 1, sizeof grid);
    memset(&record, 1, sizeof record);
#pragma omp target update to(record.cells[1 : 2 : 4])
#pragma omp target update to(line[1 : count : 3], grid[1 : 2 : 2][2 : 3 : 2])
#pragma omp target update to(grid[4 : 2][0 : 2])
  }
  for (int i = 0; i < 12; i++) CHECK(!!line[i] == (i == 1 || i == 4 || i == 7));
  for (int i = 0; i < 8; i++) CHECK(!!record.cells[i] == (i == 1 || i == 5) && !record.before);
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 8; j++)
      CHECK(!!grid[i][j] == (((i == 1 || i == 3) && j >= 2 && j % 2 == 0) || (i >= 4 && j < 2)));
}

int main(int argc, char** argv) {
  (void)argv;
  check_offloading();
  a_pointer_matches_a_section_taken_from_it();
  an_unmapped_pointer_keeps_its_value();
  an_implicit_map_uses_the_part_that_is_present();
  private_arrays_are_copies();
  delete_leaves_a_held_mapping();
  a_false_condition_maps_nothing(argc > 1);
  declared_variables_have_their_own_copy();
  device_addresses_are_aligned_and_handed_out();
  strided_updates_copy_only_their_elements(argc + 2);
}
