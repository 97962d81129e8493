// Prints something that depends on the order of teams and threads, chosen by its argument.
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { TEAMS = 12, THREADS = 128 };

static void arrivals(void) {
  int next = 0, order[TEAMS * THREADS];
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(tofrom : next) map(from : order)
#pragma omp parallel
  order[__atomic_fetch_add(&next, 1, __ATOMIC_RELAXED)] =
      omp_get_team_num() * THREADS + omp_get_thread_num();
  for (int i = 0; i < next; i++) printf("%d %d\n", order[i] / THREADS, order[i] % THREADS);
}

// Each thread reads what the thread before it wrote, which is right if they run in order.
static void missing_barrier(void) {
  int written[THREADS] = {0}, wrong = 0;
#pragma omp target parallel num_threads(THREADS) thread_limit(THREADS) map(tofrom : written, wrong)
  {
    int thread = omp_get_thread_num();
    written[thread] = 1;
    if (thread == THREADS - 1 && !written[0]) wrong = 1;
  }
  puts(wrong ? "wrong" : "right");
}

static void lost_update(void) {
  int count = 0;
#pragma omp target teams distribute parallel for map(tofrom : count)
  for (int i = 0; i < TEAMS * THREADS; i++) count++;
  puts(count != TEAMS * THREADS ? "wrong" : "right");
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "arrivals") == 0) arrivals();
  if (argc > 1 && strcmp(argv[1], "missing_barrier") == 0) missing_barrier();
  if (argc > 1 && strcmp(argv[1], "lost_update") == 0) lost_update();
}
