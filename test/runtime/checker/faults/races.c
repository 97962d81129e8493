// Accesses that nothing orders. See cases.h.
// clang-format off
#include "cases.h"

CASE(forgotten_private) {
  double v[N] = {0}, t = 0;
#pragma omp target teams distribute parallel for EITHER(, private(t))
  for (int i = 0; i < N; i++) {
    t = v[i] + 1;  // FAULT data-race forgotten_private private\(t\)
    v[i] = t * t;
  }
}

CASE(scratch_shared_by_threads) {
  double v[N] = {0};
#pragma omp target teams distribute
  for (int row = 0; row < 16; row++) {
    double t;
#pragma omp parallel for EITHER(, private(t))
    for (int i = 0; i < 16; i++) {
      t = row + i;  // FAULT data-race scratch_shared_by_threads private\(t\)
      v[row * 16 + i] = t;  // ALSO scratch_shared_by_threads
    }
  }
}

CASE(critical_across_teams) {
  int sum = 0;
#pragma omp target teams distribute parallel for map(tofrom : sum) EITHER(, num_teams(1))
  for (int i = 0; i < N; i++) {
#pragma omp critical
    sum += i;  // FAULT data-race critical_across_teams reduction\(\+: sum\).*one team
  }
}

CASE(updated_in_place) {
  int v[N] = {0}, w[N] = {0};
#pragma omp target teams loop
  for (int i = 1; i < N; i++) v[i] = EITHER(v, w)[i - 1] + 1;  // FAULT data-race updated_in_place another array
}

CASE(histogram_without_atomic) {
  int bins[4] = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
#if FIXED
#pragma omp atomic
#endif
    bins[i % 4]++;  // FAULT data-race histogram_without_atomic reduction\(\+: bins\)
  }
}

CASE(one_pair_of_bytes) {
  char text[N] = {0};
#pragma omp target teams loop
  for (int i = 0; i < N; i++) text[i == 201 ? EITHER(200, 201) : i] = 1;  // FAULT data-race one_pair_of_bytes
}

CASE(teams_without_reduction) {
  int sum = 0;
#pragma omp target teams distribute map(tofrom : sum) EITHER(, reduction(+ : sum))
  for (int i = 0; i < N; i++) sum += i;  // FAULT data-race teams_without_reduction
}

CASE(missing_barrier) {
  int v[N] = {0}, w[N] = {0};
#pragma omp target parallel
  {
#pragma omp for EITHER(nowait, )
    for (int i = 0; i < N; i++) v[i] = i;  // ALSO missing_barrier
#pragma omp for
    for (int i = 0; i < N; i++) w[i] = v[N - 1 - i];  // FAULT data-race missing_barrier barrier
  }
}

CASE(threads_share_a_slot) {
  int slots[4] = {0};
#pragma omp target parallel num_threads(4)
  slots[omp_get_thread_num() / EITHER(2, 1)] = 1;  // FAULT data-race threads_share_a_slot elements of its own
}

CASE(tile_without_barrier) {
  int v[4] = {0};
#pragma omp target teams num_teams(1) map(v)
  {
    int tile[4] = {0};
#pragma omp parallel num_threads(4)
    {
      tile[omp_get_thread_num()] = 1;  // ALSO tile_without_barrier
#if FIXED
#pragma omp barrier
#endif
      v[omp_get_thread_num()] = tile[3 - omp_get_thread_num()];  // FAULT data-race tile_without_barrier add a .barrier
    }
  }
}

CASE(product_without_reduction) {
  double v[N] = {0}, product = 1;
#pragma omp target teams distribute parallel for map(product) EITHER(, reduction(* : product))
  for (int i = 0; i < N; i++) product = product * (v[i] + 1);  // FAULT data-race product_without_reduction reduction\(\*: product\)
}

CASE(shared_cursor) {
  int v[N] = {0}, *cursor = v;
#pragma omp target teams num_teams(1) map(cursor[0 : N])
#pragma omp parallel num_threads(4) EITHER(, firstprivate(cursor))
  cursor++;  // FAULT data-race shared_cursor use .atomic capture
}

CASE(member_without_atomic) {
  struct { int other, count; } totals = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
#if FIXED
#pragma omp atomic
#endif
    totals.count += i;  // FAULT data-race member_without_atomic use .atomic.$
  }
}

CASE(missing_depend) {
  int v[N] = {0}, w[N] = {0};
#pragma omp target data map(tofrom : v, w)
  {
#pragma omp target teams loop nowait depend(out : v)
    for (int i = 0; i < N; i++) v[i] = i;
#pragma omp target teams loop nowait EITHER(, depend(in : v))
    for (int i = 0; i < N; i++) w[i] = v[i];  // FAULT data-race missing_depend
#pragma omp taskwait
  }
}

CASE(both_depend_in) {
  int v[N] = {0};
#pragma omp target nowait depend(in : v) map(tofrom : v)
  v[0] = 1;
#pragma omp target nowait depend(EITHER(in, inout) : v) map(tofrom : v)
  v[0] = 2;  // FAULT data-race both_depend_in
#pragma omp taskwait
}

CASE(missing_taskwait) {
  int v[N];
#pragma omp target teams loop nowait map(from : v)
  for (int i = 0; i < N; i++) v[i] = i;
#if FIXED
#pragma omp taskwait
#endif
  sink = v[3];  // FAULT data-race missing_taskwait
#pragma omp taskwait
}

CASE(input_changed_early) {
  int v[N] = {0}, w[N];
#pragma omp target teams loop nowait depend(in : v) map(to : v) map(from : w)
  for (int i = 0; i < N; i++) w[i] = v[i];
#pragma omp taskwait depend(EITHER(in, out) : v)
  v[0] = 1;  // FAULT data-race input_changed_early
#pragma omp taskwait
}

CASE(host_task_not_awaited) {
  static int v[N], w[N];
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : v)
    for (int i = 0; i < N; i++) v[i] = i;
#pragma omp target teams loop nowait EITHER(, depend(in : v)) map(to : v) map(from : w)
    for (int i = 0; i < N; i++) w[i] = v[i];  // FAULT data-race host_task_not_awaited
  }
}

CASE(update_overtakes_kernel) {
  int v[N] = {0};
#pragma omp target data map(to : v)
  {
#pragma omp target teams loop nowait depend(out : v)
    for (int i = 0; i < N; i++) v[i] = i;
#pragma omp target update from(v) EITHER(, depend(in : v))  // FAULT data-race update_overtakes_kernel
#pragma omp taskwait
  }
}

// In arrays that an earlier kernel has written, the check runs inline.
CASE(one_clash_in_a_large_array) {
  enum { kLarge = 100000 };
  double* v = malloc(kLarge * sizeof *v);
  float* w = malloc(kLarge * sizeof *w);
#pragma omp target data map(alloc : v[0 : kLarge], w[0 : kLarge])
  for (int round = 0; round < 3; round++) {
    int odd_one = round == 2 ? EITHER(70001, -1) : -1;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kLarge; i++) {
      if (round > 0) v[i] += w[i == odd_one ? i + 2 : i];  // FAULT data-race one_clash_in_a_large_array
      else v[i] = 0;
      w[i] = 1;  // ALSO one_clash_in_a_large_array
    }
  }
  free(v), free(w);
}
