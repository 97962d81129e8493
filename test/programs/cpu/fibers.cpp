// Threads that wait for each other in ways that loops cannot express. They share system threads.
// ARCHS: cpu
// DEVICES: cpu
// FLAGS: -O0
// FLAGS: -O2
// ENV: OMP_NUM_THREADS=2
#include <unistd.h>

#include <mutex>
#include <set>
#include <stdexcept>

#include "../check.h"

constexpr int kWidth = 64;

static void each_spins_until_the_next_has_run() {
  int turn = kWidth - 1, carriers[kWidth];
#pragma omp target parallel thread_limit(kWidth) map(tofrom : turn) map(from : carriers)
  {
    for (int seen = -1; seen != omp_get_thread_num();) {
#pragma omp atomic read
      seen = turn;
    }
    carriers[omp_get_thread_num()] = gettid();
#pragma omp atomic
    turn--;
  }
  CHECK(turn == -1);
  CHECK(std::set<int>(carriers, carriers + kWidth).size() <= 2);
}

static void spins_under_a_critical_section() {
  int turn = kWidth - 1;
#pragma omp target teams num_teams(1) thread_limit(kWidth) map(tofrom : turn)
#pragma omp parallel
  for (bool done = false; !done;) {
#pragma omp critical
    if (turn == omp_get_thread_num()) turn--, done = true;
  }
  CHECK(turn == -1);
}

static void a_lock_is_held_across_a_barrier() {
  int count = 0;
#pragma omp target teams num_teams(4) thread_limit(kWidth) reduction(+ : count)
  {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel
    {
      bool last = omp_get_thread_num() == kWidth - 1;
      if (last) omp_set_lock(&lock);
#pragma omp barrier
      if (!last) omp_set_lock(&lock);
      count++;
      omp_unset_lock(&lock);
    }
  }
  CHECK(count == 4 * kWidth);
}

static void wait_for_all() {
#pragma omp barrier
}

static void each_keeps_its_own_exception() {
  int wrong = 0;
#pragma omp target parallel thread_limit(kWidth) reduction(+ : wrong)
  {
    void (*volatile wait)() = wait_for_all;
    try {
      try {
        throw omp_get_thread_num();
      } catch (int) {
        wait();
        throw;
      }
    } catch (int number) {
      wrong += number != omp_get_thread_num();
    }
  }
  CHECK(wrong == 0);
}

static void nested_teams_wait_for_each_other() {
  int arrived = 0;
#pragma omp target map(tofrom : arrived) thread_limit(kWidth)
  {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(6)
#pragma omp parallel num_threads(5)
    {
#pragma omp atomic
      arrived++;
      for (int seen = 0; seen < 6 * omp_get_num_threads();) {
#pragma omp atomic read
        seen = arrived;
      }
    }
  }
  CHECK(arrived == 30);
}

static void the_last_thread_makes_tasks() {
  int done = 0;
#pragma omp target parallel thread_limit(kWidth) map(tofrom : done)
  if (omp_get_thread_num() == kWidth - 1)
    for (int i = 0; i < 100; i++) {
#pragma omp task
#pragma omp atomic
      done++;
    }
  CHECK(done == 100);
}

static void a_mutex_of_the_c_library_is_held_across_a_barrier() {
  int count = 0;
#pragma omp target map(tofrom : count)
  {
    std::mutex mutex;
#pragma omp parallel num_threads(6)
    {
      bool last = omp_get_thread_num() == 5;
      if (last) mutex.lock();
#pragma omp barrier
      if (!last) mutex.lock();
      count++;
      mutex.unlock();
    }
  }
  CHECK(count == 6);
}

int main() {
  each_spins_until_the_next_has_run();
  spins_under_a_critical_section();
  a_lock_is_held_across_a_barrier();
  each_keeps_its_own_exception();
  nested_teams_wait_for_each_other();
  the_last_thread_makes_tasks();
  a_mutex_of_the_c_library_is_held_across_a_barrier();
}
