// The omp_target_* routines, allocators and device queries, on two devices.
// DEVICES: cpu:2 sim:h100:2 cpu,sim:mi300x hsa:2
#include <stdint.h>
#include <string.h>

#include "../check.h"

static int host;

static void copies_cross_devices(void) {
  int values[4] = {1, 2, 3, 4}, back[4] = {0};
  int *first = omp_target_alloc(sizeof values, 0), *second = omp_target_alloc(sizeof values, 1);
  CHECK((uintptr_t)first % 256 == 0);
  CHECK(omp_target_memset(second, 0xff, sizeof values, 1) == second);
  CHECK(omp_target_memcpy(first, values, sizeof values, 0, 0, 0, host) == 0);
  CHECK(omp_target_memcpy(second, first, 8, 4, 8, 1, 0) == 0);
  CHECK(omp_target_memcpy(back, second, sizeof back, 0, 0, host, 1) == 0);
  CHECK(back[0] == -1 && back[1] == 3 && back[2] == 4 && back[3] == -1);
  CHECK(omp_target_memcpy(back, second, sizeof back, 0, 0, host, host + 1) != 0);
  omp_target_free(first, 0);
  omp_target_free(second, 1);
  CHECK(!omp_target_alloc(0, 0) && !omp_target_alloc((size_t)1 << 60, 0));
}

static void rectangles_are_copied(void) {
  char from[3][4][5], back[2][2][3];
  const size_t bytes = sizeof from;
  for (size_t i = 0; i < bytes; i++) ((char*)from)[i] = (char)i;
  size_t volume[] = {2, 2, 3}, corner[] = {1, 2, 1}, origin[] = {0, 0, 0}, shape[] = {3, 4, 5};
  void* block = omp_target_alloc(sizeof back, 0);
  CHECK(omp_target_memcpy_rect(block, from, 1, 3, volume, origin, corner, volume, shape, 0, host) ==
        0);
  CHECK(omp_target_memcpy(back, block, sizeof back, 0, 0, host, 0) == 0);
  for (int i = 0; i < 12; i++)
    CHECK(back[i / 6][i / 3 % 2][i % 3] == from[1 + i / 6][2 + i / 3 % 2][1 + i % 3]);
  CHECK(omp_target_memcpy_rect(block, from, 1, 3, volume, corner, corner, volume, shape, 0, host) !=
        0);
  CHECK(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, host) >= 3);
  omp_target_free(block, 0);
}

static void asynchronous_routines_follow_their_dependences(void) {
  int source[64], back[64] = {0}, *block = omp_target_alloc(sizeof source, 0);
  for (int i = 0; i < 64; i++) source[i] = i;
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : source)
  omp_target_memset_async(block, 0, sizeof source, 0, 1, &order);
  CHECK(omp_target_memcpy_async(block, source, sizeof source / 2, 0, 0, 0, host, 1, &order) == 0);
#pragma omp target nowait depend(depobj : order) is_device_ptr(block) device(0)
  for (int i = 0; i < 64; i++) block[i]++;
  size_t length = 64, zero = 0;
  CHECK(omp_target_memcpy_rect_async(back, block, sizeof *back, 1, &length, &zero, &zero, &length,
                                     &length, host, 0, 1, &order) == 0);
#pragma omp taskwait depend(in : source)
  for (int i = 0; i < 64; i++) CHECK(back[i] == (i < 32 ? i + 1 : 1));
#pragma omp depobj(order) destroy
  omp_target_free(block, 0);
}

static void each_device_has_its_own_mappings(void) {
  int cell = 0, number = -1;
  omp_set_default_device(1);
#pragma omp target data map(cell)
  {
    CHECK(omp_get_mapped_ptr(&cell, 1) && !omp_get_mapped_ptr(&cell, 0));
    CHECK(omp_get_mapped_ptr(&cell, host) == &cell);
#pragma omp target nowait map(from : number)
    number = omp_get_device_num();
    omp_set_default_device(0);
#pragma omp taskwait
  }
  CHECK(number == 1);
}

static void uids_name_devices(void) {
  for (int device = 0; device <= host; device++)
    CHECK(omp_get_device_from_uid(omp_get_uid_from_device(device)) == device);
  CHECK(omp_get_device_from_uid("none") == omp_invalid_device);
  CHECK(!omp_get_uid_from_device(omp_invalid_device));
}

static void kernels_reach_pinned_and_shared_memory(void) {
  omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true},
                               {omp_atk_alignment, 4096},
                               {omp_atk_pool_size, 100},
                               {omp_atk_fallback, omp_atv_null_fb}};
  omp_allocator_handle_t pinned = omp_init_allocator(omp_default_mem_space, 4, traits);
  omp_allocator_handle_t allocators[] = {
      pinned, llvm_omp_target_host_mem_alloc,
      omp_get_device_and_host_allocator(0, omp_default_mem_space)};
  for (int i = 0; i < 3; i++) {
    int* cells = omp_calloc(4, sizeof *cells, allocators[i]);
    CHECK(omp_target_is_accessible(cells, 4 * sizeof *cells, 0));
#pragma omp target is_device_ptr(cells)
    cells[3] += 7;
    cells = omp_realloc(cells, 8 * sizeof *cells, omp_null_allocator, omp_null_allocator);
    CHECK(cells[3] == 7);
    CHECK(i > 0 || ((uintptr_t)cells % 4096 == 0 && !omp_alloc(80, pinned)));
    omp_free(cells, omp_null_allocator);
  }
  omp_destroy_allocator(pinned);
}

static void only_a_hard_pause_drops_mappings(void) {
  static int cell;
#pragma omp target enter data map(to : cell)
  CHECK(omp_pause_resource(omp_pause_soft, 0) == 0 && omp_target_is_present(&cell, 0));
  CHECK(omp_pause_resource(omp_pause_hard, 0) == 0 && !omp_target_is_present(&cell, 0));
  check_offloading();
}

static void the_host_sets_the_default_number_of_teams(void) {
  int teams = 0;
  omp_set_num_teams(3);
#pragma omp target teams map(from : teams)
  if (omp_get_team_num() == 0) teams = omp_get_num_teams();
  CHECK(teams == 3 && omp_get_max_teams() == 3);
}

int main(void) {
  host = omp_get_initial_device();
  CHECK(host == 2 && omp_get_num_devices() == 2 && omp_get_device_num() == host);
  copies_cross_devices();
  rectangles_are_copied();
  asynchronous_routines_follow_their_dependences();
  each_device_has_its_own_mappings();
  uids_name_devices();
  kernels_reach_pinned_and_shared_memory();
  only_a_hard_pause_drops_mappings();
  the_host_sets_the_default_number_of_teams();
}
