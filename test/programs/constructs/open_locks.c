// Locks whose code from setting to unsetting is no simple stretch, where lanes run in lock-step.
// FLAGS: -O0
// FLAGS: -O2
#include "../check.h"

enum { kThreads = 96 };

static void take_if(omp_lock_t* lock, int wanted) {
  if (wanted) omp_set_lock(lock);
}
static void take_2(omp_lock_t* lock, int wanted) { take_if(lock, wanted); }
static void take_3(omp_lock_t* lock, int wanted) { take_2(lock, wanted); }
static void take_4(omp_lock_t* lock, int wanted) { take_3(lock, wanted); }
static void take_5(omp_lock_t* lock, int wanted) { take_4(lock, wanted); }

static void under_a_condition(void) {
  int count = 0, threads = 0;
#pragma omp target map(count, threads)
  {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(kThreads)
    for (int round = 0; round < 4; round++) {
      int wanted = (omp_get_thread_num() + round) % 2;
      take_5(&lock, wanted);
      if (wanted) count++;
      if (wanted) omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp masked
      threads = omp_get_num_threads();
    }
  }
  CHECK(count == 2 * threads);
}

static void hand_over_hand(int length) {
  int cells[5] = {0};
#pragma omp target map(cells)
  {
    omp_lock_t locks[5];
    for (int i = 0; i < length; i++) omp_init_lock(&locks[i]);
#pragma omp parallel for num_threads(kThreads)
    for (int walker = 0; walker < kThreads; walker++)
      for (int i = 0; i <= length; i++) {
        if (i < length) omp_set_lock(&locks[i]);
        if (i > 0) omp_unset_lock(&locks[i - 1]);
        if (i < length) cells[i]++;
      }
  }
  CHECK(cells[0] == kThreads && cells[4] == kThreads);
}

static void across_a_barrier(void) {
  int refused = 0;
#pragma omp target map(refused)
  {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(4) reduction(+ : refused)
    {
      if (omp_get_thread_num() == 1) omp_set_lock(&lock);
#pragma omp barrier
      if (omp_get_thread_num() != 1) refused += !omp_test_lock(&lock);
#pragma omp barrier
      if (omp_get_thread_num() == 1) omp_unset_lock(&lock);
    }
  }
  CHECK(refused == 3);
}

static void between_teams(void) {
  int count = 0;
  omp_lock_t lock;
#pragma omp target data map(alloc : lock)
  {
#pragma omp target map(lock)
    omp_init_lock(&lock);
#pragma omp target teams num_teams(3) map(count, lock)
    {
      omp_set_lock(&lock);
      count++;
      omp_unset_lock(&lock);
      omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
#pragma omp atomic
      count += 10;
      omp_unset_lock(&lock);
    }
  }
  CHECK(count == 63);
}

int main(void) {
  under_a_condition();
  hand_over_hand(5);
  across_a_barrier();
  between_teams();
}
