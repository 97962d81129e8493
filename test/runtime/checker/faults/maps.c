// Maps that lose, miss or overreach data. See cases.h.
// clang-format off
#include "cases.h"

struct mesh { int cells; double scale; double* area; };

#pragma omp declare target
int factor = 1, table[8];
#pragma omp end declare target

CASE(half_copied_back) {
  int v[N] = {0};
#pragma omp target data map(to : v)
  {
#pragma omp target teams loop
    for (int i = 0; i < N; i++) v[i] = i;
#pragma omp target update from(v[0:EITHER(N / 2, N)])
    sink = v[1];
    sink = v[N - 1];  // FAULT stale-read half_copied_back
  }
}

CASE(half_updated) {
  int v[N] = {0}, sum = 0;
#pragma omp target data map(to : v)
  {
    for (int i = 0; i < N; i++) v[i] = 1;
#pragma omp target update to(v[0:EITHER(N - 1, N)])
#pragma omp target teams loop reduction(+ : sum)
    for (int i = 0; i < N; i++) sum += v[i];  // FAULT stale-read half_updated
  }
}

CASE(present_is_not_copied) {
  int v[N] = {0};
#pragma omp target enter data map(to : v)
#pragma omp target EITHER(map(tofrom : v), map(always, tofrom : v))
  v[3] = 7;
  sink = v[3];  // FAULT stale-read present_is_not_copied
#pragma omp target exit data map(delete : v)
}

CASE(deleted_result) {
  double* v = calloc(N, sizeof *v);
#pragma omp target enter data map(to : v[0:N])
#pragma omp target teams loop
  for (int i = 0; i < N; i++) v[i] = i;
#pragma omp target exit data map(EITHER(delete, from) : v[0:N])
  sink = v[9];  // FAULT stale-read deleted_result
  free(v);
}

CASE(lost_between_kernels) {
  int v[N] = {0}, w[N];
#pragma omp target teams loop map(EITHER(to, tofrom) : v)
  for (int i = 0; i < N; i++) v[i] = i + 1;
#pragma omp target teams loop map(to : v) map(from : w)
  for (int i = 0; i < N; i++) w[i] = v[i];  // FAULT stale-read lost_between_kernels
}

CASE(host_write_overwritten) {
  int v[N] = {0};
#pragma omp target data map(tofrom : v)
  {
    v[5] = 1;
#pragma omp target update to(v[5:1]) if (FIXED)
  }
  sink = v[5];  // FAULT stale-read host_write_overwritten
}

CASE(stale_member) {
  struct mesh m = {N, 1, NULL};
  double got = 0;
#pragma omp target data map(to : m)
  {
    m.scale = 2;
#pragma omp target update to(EITHER(m.cells, m.scale))
#pragma omp target map(from : got)
    got = m.cells * m.scale;  // FAULT stale-read stale_member
  }
}

CASE(global_not_sent) {
  int got = 0;
  factor = 3;
#pragma omp target update to(factor) if (FIXED)
#pragma omp target map(from : got)
  got = factor;  // FAULT stale-read global_not_sent
}

CASE(global_not_fetched) {
#pragma omp target map(tofrom : table)
  table[2] = 5;
#pragma omp target update from(table) if (FIXED)
  sink = table[2];  // FAULT stale-read global_not_fetched
}

CASE(stale_memcpy) {
  int v[N] = {0}, copy[N];
#pragma omp target map(EITHER(to, tofrom) : v)
  v[100] = 1;
  memcpy(copy, v, sizeof v);  // FAULT stale-read stale_memcpy
  sink = copy[0];
}

CASE(accumulates_into_from) {
  int v[N] = {0};
#pragma omp target teams loop map(EITHER(from, tofrom) : v)
  for (int i = 0; i < N; i++) v[i] += i;  // FAULT uninitialized-read accumulates_into_from
}

CASE(edges_not_written) {
  double v[N] = {0};
#pragma omp target teams loop map(EITHER(from, tofrom) : v)
  for (int i = 1; i < N - 1; i++) v[i] = i;
  sink = v[1];
  sink = v[0];  // FAULT uninitialized-read edges_not_written
}

CASE(allocated_then_mapped) {
  int v[N] = {0}, got = 0;
#pragma omp target enter data map(EITHER(alloc, to) : v)
#pragma omp target map(to : v) map(from : got)
  got = v[7];  // FAULT uninitialized-read allocated_then_mapped
#pragma omp target exit data map(delete : v)
}

CASE(raw_memory_unwritten) {
  int device = omp_get_default_device(), v[4] = {1, 2, 3, 4}, got = 0;
  int* raw = omp_target_alloc(sizeof v, device);
  omp_target_memcpy(raw, v, EITHER(4, sizeof v), 0, 0, device, omp_get_initial_device());
#pragma omp target is_device_ptr(raw) map(from : got)
  got = raw[3];  // FAULT uninitialized-read raw_memory_unwritten
  omp_target_free(raw, device);
}

CASE(before_the_section) {
  double *v = calloc(N, sizeof *v), *w = calloc(N, sizeof *w);
#pragma omp target teams loop map(to : v[EITHER(1, 0):N - 1]) map(from : w[0:N])
  for (int i = 1; i < N; i++) w[i] = v[i - 1];  // FAULT out-of-bounds before_the_section
  free(v), free(w);
}

CASE(one_row_mapped) {
  int n = N, *grid = calloc(n * n, sizeof *grid);
#pragma omp target map(tofrom : grid[0:EITHER(n, n * n)])
  grid[200 * n] = 1;  // FAULT out-of-bounds one_row_mapped
  free(grid);
}

CASE(bytes_for_elements) {
  double* v = calloc(N, sizeof *v);
#pragma omp target enter data map(to : v[0:N * EITHER(sizeof *v, 1)])  // FAULT out-of-bounds bytes_for_elements
#pragma omp target exit data map(delete : v[0:N])
  free(v);
}

CASE(end_for_length) {
  int v[N] = {0}, *p = v, end = EITHER(N, N - 10);
#pragma omp target map(tofrom : p[10:end])  // FAULT out-of-bounds end_for_length
  p[10] = 1;
}

CASE(past_a_global) {
  int last = EITHER(8, 7);
#pragma omp target
  table[last] = 1;  // FAULT out-of-bounds past_a_global
}

CASE(pointer_never_mapped) {
  int* v = calloc(N, sizeof *v);
#pragma omp target teams loop EITHER(, map(tofrom : v[0:N]))
  for (int i = 0; i < N; i++) v[i] = i;  // FAULT unmapped-access pointer_never_mapped
  free(v);
}

CASE(rows_not_mapped) {
  double row[4] = {0}, *rows[1] = {row};
#pragma omp target data map(to : rows)
#pragma omp target data map(tofrom : rows[0][0:4]) if (FIXED)
#pragma omp target
  rows[0][1] = 1;  // FAULT unmapped-access rows_not_mapped
}

CASE(freed_on_device) {
  int device = omp_get_default_device(), *raw = omp_target_alloc(64, device);
  if (!FIXED) omp_target_free(raw, device);
  int* other = omp_target_alloc(64, device);
#pragma omp target is_device_ptr(raw)
  raw[0] = 1;  // FAULT unmapped-access freed_on_device
  omp_target_free(other, device);
  if (FIXED) omp_target_free(raw, device);
}

CASE(device_pointer_on_host) {
  int v[N] = {0}, *p = v;
#pragma omp target data map(to : v)
#pragma omp target data use_device_ptr(p) if (!FIXED)
  sink = p[0];  // FAULT unmapped-access device_pointer_on_host
}
