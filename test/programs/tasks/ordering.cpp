// Target tasks keep their place among host tasks, in the initial task and in teams of each size.
#include <unistd.h>

#include <random>

#include "../check.h"

constexpr int kCells = 4;

static unsigned mix(unsigned into, unsigned from) { return into * 31 + from + 1; }

// Random tasks of every kind, each of which reads one cell and updates another.
static void dependences_give_the_serial_result(unsigned seed) {
  std::minstd_rand random(seed);
  unsigned cells[kCells] = {}, expected[kCells] = {};
  for (int step = 0; step < 150; step++) {
    unsigned into = random() % kCells, from = (into + 1 + random() % (kCells - 1)) % kCells;
    unsigned *a = cells + into, *b = cells + from, kind = random() % 16;
    expected[into] = mix(expected[into], expected[from]);
    if (kind < 10) {
#pragma omp target nowait map(a[0 : 1]) map(to : b[0 : 1]) depend(inout : *a) \
    depend(in : *b) if (kind > 0)
      *a = mix(*a, *b);
    } else if (kind < 13) {
#pragma omp task depend(inout : *a) depend(in : *b) if (kind > 10)
      *a = mix(*a, *b);
    } else if (kind == 13) {
#pragma omp target nowait map(a[0 : 1]) map(to : b[0 : 1]) depend(inout : omp_all_memory)
      *a = mix(*a, *b);
    } else if (kind == 14) {
#pragma omp target map(a[0 : 1]) map(to : b[0 : 1]) depend(inout : *a) depend(in : *b)
      *a = mix(*a, *b);
    } else {
#pragma omp taskwait
      *a = mix(*a, *b);
    }
  }
#pragma omp taskwait
  for (int cell = 0; cell < kCells; cell++) CHECK(cells[cell] == expected[cell]);
}

static void a_taskgroup_waits_for_grandchildren() {
  int done = 0;
#pragma omp taskgroup
#pragma omp task shared(done)
#pragma omp target nowait map(from : done)
  done = 1;
  CHECK(done);
}

static void mutually_exclusive_tasks_do_not_overlap() {
  int total = 0;
  for (int i = 0; i < 20; i++) {
#pragma omp target nowait map(total) depend(mutexinoutset : total)
    total++;
#pragma omp task shared(total) depend(mutexinoutset : total)
    {
      int before = total;
      usleep(20);
      total = before + 1;
    }
  }
#pragma omp taskwait
  CHECK(total == 40);
}

static void target_tasks_take_part_in_reductions() {
  int sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
  for (int i = 1; i <= 4; i++) {
#pragma omp target nowait in_reduction(+ : sum)
    sum += i;
#pragma omp task in_reduction(+ : sum)
    sum += 10;
  }
  CHECK(sum == 50);
}

static void firstprivate_values_are_taken_at_creation() {
  int value = 4, sum = 0;
#pragma omp target nowait firstprivate(value) map(from : sum)
  sum = value;
  value = 100;
#pragma omp taskwait
  CHECK(sum == 4);
}

static void the_end_of_a_team_waits() {
  int done[3] = {};
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < 3; i++) {
#pragma omp target nowait map(from : done[i : 1])
    done[i] = 1;
  }
  CHECK(done[0] && done[1] && done[2]);
}

// More tasks than the runtime lets the host run ahead by.
static void a_long_chain_loses_no_link() {
  int links = 0;
#pragma omp target data map(links)
  {
    for (int i = 0; i < 20000; i++) {
#pragma omp target nowait map(links) depend(inout : links)
      links++;
    }
#pragma omp taskwait
  }
  CHECK(links == 20000);
}

static void check_all(unsigned seed) {
  for (unsigned round = 0; round < 3; round++) dependences_give_the_serial_result(3 * seed + round);
  a_taskgroup_waits_for_grandchildren();
  mutually_exclusive_tasks_do_not_overlap();
  target_tasks_take_part_in_reductions();
  firstprivate_values_are_taken_at_creation();
}

int main() {
  check_offloading();
  check_all(1);
  for (int threads = 1; threads <= 2; threads++) {
#pragma omp parallel num_threads(threads)
#pragma omp single
    check_all(1 + threads);
  }
  the_end_of_a_team_waits();
  check_all(4);
  a_long_chain_loses_no_link();
}
