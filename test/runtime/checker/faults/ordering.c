// Locks, tasks and nested regions inside a kernel that do not order two accesses. See cases.h.
// clang-format off
#include "cases.h"

static int use(int value) { return value; }

CASE(two_critical_names) {
  int count = 0;
#pragma omp target parallel for num_threads(4) map(count)
  for (int i = 0; i < N; i++) {
    if (i % 2) {
#pragma omp critical(odd)
      count++;  // FAULT data-race two_critical_names same name
    } else {
#pragma omp critical(EITHER(even, odd))
      count++;  // ALSO two_critical_names
    }
  }
}

CASE(each_thread_takes_both) {
  int count = 0;
#pragma omp target parallel num_threads(4) map(count)
  for (int i = 0; i < 8; i++) {
#pragma omp critical(first)
    count++;  // FAULT data-race each_thread_takes_both same lock
#pragma omp critical(EITHER(second, first))
    count--;  // ALSO each_thread_takes_both
  }
}

CASE(lock_of_another_bin) {
  int bins[4] = {0};
#pragma omp target map(bins)
  {
    omp_lock_t locks[4];
    for (int i = 0; i < 4; i++) omp_init_lock(&locks[i]);
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
      omp_set_lock(&locks[i % EITHER(3, 4)]);
      bins[i % 4]++;  // FAULT data-race lock_of_another_bin same lock
      omp_unset_lock(&locks[i % EITHER(3, 4)]);
    }
  }
}

CASE(write_after_the_section) {
  int count = 0;
#pragma omp target parallel for map(count)
  for (int i = 0; i < N; i++) {
#pragma omp critical
    count++;  // ALSO write_after_the_section
#if FIXED
#pragma omp critical
#endif
    count++;  // FAULT data-race write_after_the_section same lock
  }
}

// What an iteration wrote before a section, a later holder of the lock may read.
CASE(written_too_late_to_hand_over) {
  int v[N] = {0}, best = 0;
#pragma omp target parallel for map(v, best)
  for (int i = 1; i < N; i++) {
    if (FIXED) v[i] = i;
#pragma omp critical
    if (v[best] <= i) best = i;  // ALSO written_too_late_to_hand_over
    if (!FIXED) v[i] = i;  // FAULT data-race written_too_late_to_hand_over
  }
}

CASE(sibling_tasks) {
  int x = 0;
#pragma omp target parallel map(x)
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = 1;  // ALSO sibling_tasks
#pragma omp task EITHER(, depend(in : x))
    use(x);  // FAULT data-race sibling_tasks depend\(inout: x\)
  }
}

CASE(chain_with_a_gap) {
  int x = 0, a = 0, b = 0;
#pragma omp target parallel map(x, a, b)
#pragma omp single
  {
#pragma omp task depend(out : a)
    x++;  // ALSO chain_with_a_gap
#pragma omp task depend(in : a) depend(EITHER(in, out) : b)
    {}
#pragma omp task depend(in : b)
    x++;  // FAULT data-race chain_with_a_gap depend
  }
}

CASE(local_read_before_taskwait) {
  int x = 0;
#pragma omp target parallel map(x)
#pragma omp single
  {
    int part = 0;
#pragma omp task shared(part)
    part = 5;  // ALSO local_read_before_taskwait
#if FIXED
#pragma omp taskwait
#endif
    x = part;  // FAULT data-race local_read_before_taskwait taskwait
#pragma omp taskwait
  }
}

CASE(grandchild_escapes) {
  int x = 0;
#pragma omp target parallel map(x)
#pragma omp single
  {
#if FIXED
#pragma omp taskgroup
#endif
#pragma omp task
#pragma omp task
    x = 1;  // ALSO grandchild_escapes
#pragma omp taskwait
    x = 2;  // FAULT data-race grandchild_escapes taskgroup
  }
}

CASE(tasks_of_two_threads) {
  int x = 0;
#pragma omp target parallel num_threads(2) map(x)
#if FIXED
#pragma omp single
#endif
#pragma omp task depend(inout : x)
  x++;  // FAULT data-race tasks_of_two_threads atomic
}

CASE(taskloop_total) {
  int sum = 0;
#pragma omp target parallel map(sum)
#pragma omp single
#pragma omp taskloop EITHER(, reduction(+ : sum))
  for (int i = 0; i < N; i++) sum += i;  // FAULT data-race taskloop_total reduction\(\+: sum\)
}

CASE(flush_alone) {
  int count = 0;
#pragma omp target parallel num_threads(4) map(count)
  {
#pragma omp flush
#pragma omp EITHER(nothing, atomic)
    count++;  // FAULT data-race flush_alone atomic
  }
}

CASE(nested_total) {
  int rows[8] = {0};
#pragma omp target parallel for map(rows)
  for (int row = 0; row < 8; row++) {
    int sum = 0;
#pragma omp parallel for EITHER(, reduction(+ : sum))
    for (int i = 0; i < 8; i++) sum += i;  // FAULT data-race nested_total reduction\(\+: sum\)
    rows[row] = sum;
  }
}

CASE(nested_without_barrier) {
  int v[2][8] = {0}, w[2][8] = {0};
#pragma omp target parallel for map(v, w)
  for (int row = 0; row < 2; row++) {
#pragma omp parallel
    {
#pragma omp for EITHER(nowait, )
      for (int i = 0; i < 8; i++) v[row][i] = i;  // ALSO nested_without_barrier
#pragma omp for
      for (int i = 0; i < 8; i++) w[row][i] = v[row][7 - i];  // FAULT data-race nested_without_barrier barrier
    }
  }
}
