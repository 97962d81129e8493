// Barriers, single, masked, sections and ordered, in teams that fill their warps and that do not.
// SEEDS: 20
#include "../check.h"

enum { kMostThreads = 128, kItems = 37 };

#pragma omp declare target
// Each round reads what the neighbour wrote in the round before.
static void pass_values_round(int* slots, int* wrong) {
  int me = omp_get_thread_num(), next = (me + 1) % omp_get_num_threads();
  for (int round = 1; round <= 4; round++) {
    slots[me] = round * 1000 + me;
#pragma omp barrier
    if (slots[next] != round * 1000 + next) {
#pragma omp atomic
      (*wrong)++;
    }
#pragma omp barrier
  }
}
#pragma omp end declare target

static void barrier_orders_a_region(int threads) {
  int slots[kMostThreads], wrong = 0;
#pragma omp target parallel num_threads(threads) map(alloc : slots) map(wrong)
  pass_values_round(slots, &wrong);
  CHECK(wrong == 0);
}

static void barrier_orders_regions_of_changing_size(int threads) {
  int wrong = 0;
#pragma omp target teams num_teams(2) map(wrong)
  {
    int slots[kMostThreads];
    for (int size = threads; size > 0; size /= 4) {
#pragma omp parallel num_threads(size)
      pass_values_round(slots, &wrong);
    }
  }
  CHECK(wrong == 0);
}

static void one_thread_constructs_run_once(int threads) {
  int singles = 0, sections[3] = {}, filtered = -1, size = 0, missed = 0;
#pragma omp target parallel num_threads(threads) map(singles, sections, filtered, size, missed)
  {
    int secret[3] = {};
#pragma omp single copyprivate(secret)
    secret[2] = ++singles + 41;
    if (secret[2] != 42) {
#pragma omp atomic
      missed++;
    }
#pragma omp masked filter(omp_get_num_threads() - 1)
    filtered = omp_get_thread_num(), size = omp_get_num_threads();
#pragma omp sections
    {
      sections[0]++;
#pragma omp section
      sections[1]++;
#pragma omp section
      sections[2]++;
    }
  }
  CHECK(singles == 1 && missed == 0 && filtered == size - 1);
  CHECK(sections[0] == 1 && sections[1] == 1 && sections[2] == 1);
}

static void ordered_regions_run_in_loop_order(int threads) {
  int log[2 * kItems], length = 0;
#pragma omp target parallel num_threads(threads) map(log, length)
  {
#pragma omp for ordered schedule(static, 3)
    for (int i = 0; i < kItems; i++) {
#pragma omp ordered
      log[length++] = i;
    }
#pragma omp for ordered schedule(dynamic)
    for (int i = kItems; i < 2 * kItems; i++) {
#pragma omp ordered
      log[length++] = i;
    }
  }
  for (int i = 0; i < 2 * kItems; i++) CHECK(log[i] == i);
}

static void doacross_waits_for_its_sink(int threads) {
  int sums[kItems] = {};
#pragma omp target parallel for ordered(1) num_threads(threads) map(sums)
  for (int i = 1; i < kItems; i++) {
#pragma omp ordered depend(sink : i - 1)
    sums[i] = sums[i - 1] + i;
#pragma omp ordered depend(source)
  }
  CHECK(sums[kItems - 1] == kItems * (kItems - 1) / 2);
}

int main(void) {
  check_offloading();
  const int sizes[] = {1, 5, 70, kMostThreads};
  for (int i = 0; i < 4; i++) {
    barrier_orders_a_region(sizes[i]);
    barrier_orders_regions_of_changing_size(sizes[i]);
    one_thread_constructs_run_once(sizes[i]);
    ordered_regions_run_in_loop_order(sizes[i]);
    doacross_waits_for_its_sink(sizes[i]);
  }
}
