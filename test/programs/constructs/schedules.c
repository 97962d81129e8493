// Each schedule runs every iteration once, on the thread or team that OpenMP prescribes.
// SEEDS: 20
#include <string.h>

#include "../check.h"

enum { kMost = 203, kThreads = 7 };
static int runs[kMost], owner[kMost], threads;

#define PRAGMA(text) _Pragma(#text)

#define RUN_LOOP(trips, ...)                                                    \
  memset(runs, 0, sizeof runs);                                                 \
  PRAGMA(omp target parallel num_threads(kThreads) map(runs, owner, threads)) { \
    omp_set_schedule(omp_sched_static, 3);                                      \
    PRAGMA(omp for __VA_ARGS__)                                                 \
    for (int i = 0; i < (trips); i++) {                                         \
      runs[i]++;                                                                \
      owner[i] = omp_get_thread_num();                                          \
      if (i == 0) threads = omp_get_num_threads();                              \
    }                                                                           \
  }                                                                             \
  for (int i = 0; i < kMost; i++) CHECK(runs[i] == (i < (trips)))

static void static_gives_contiguous_shares(int trips) {
  RUN_LOOP(trips, schedule(static));
  for (int i = 1; i < trips; i++) CHECK(owner[i] == owner[i - 1] || owner[i] == owner[i - 1] + 1);
}

static void static_chunks_go_round(int trips, int chunk) {
  RUN_LOOP(trips, schedule(static, chunk));
  for (int i = 0; i < trips; i++) CHECK(owner[i] == i / chunk % threads);
}

static void runtime_follows_omp_set_schedule(int trips) {
  RUN_LOOP(trips, schedule(runtime));
  for (int i = 0; i < trips; i++) CHECK(owner[i] == i / 3 % threads);
}

static void dynamic_keeps_chunks_whole(int trips) {
  RUN_LOOP(trips, schedule(dynamic, 4));
  for (int i = 0; i < trips; i++) CHECK(owner[i] == owner[i / 4 * 4]);
}

static void guided_covers_the_loop(int trips) { RUN_LOOP(trips, schedule(guided, 2)); }

static void nowait_loops_do_not_disturb_each_other(int trips) {
  memset(runs, 0, sizeof runs);
#pragma omp target parallel map(runs)
  for (int round = 0; round < 3; round++) {
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < trips; i++) {
#pragma omp atomic
      runs[i]++;
    }
  }
  for (int i = 0; i < trips; i++) CHECK(runs[i] == 3);
}

static void distribute_chunks_go_round(int trips) {
  int teams = 0;
  memset(runs, 0, sizeof runs);
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(4) \
    dist_schedule(static, 10) schedule(dynamic, 2) map(runs, owner, teams)
  for (int i = 0; i < trips; i++) {
    runs[i]++;
    owner[i] = omp_get_team_num();
    if (i == 0) teams = omp_get_num_teams();
  }
  for (int i = 0; i < trips; i++) CHECK(runs[i] == 1 && owner[i] == i / 10 % teams);
}

static void lastprivate_takes_the_last_iteration(int trips) {
  int combined = -1, shared = -1, lane = -1;
#pragma omp target teams distribute parallel for num_teams(3) lastprivate(combined) map(combined)
  for (int i = 0; i < trips; i++) combined = 2 * i;
#pragma omp target parallel for schedule(guided) lastprivate(shared) map(shared)
  for (int i = 0; i < trips; i++) shared = 3 * i;
#pragma omp target teams distribute simd num_teams(2) lastprivate(lane) map(lane)
  for (int i = 0; i < trips; i++) lane = 4 * i;
  CHECK(combined == 2 * (trips - 1) && shared == 3 * (trips - 1) && lane == 4 * (trips - 1));
}

static void loop_construct_binds_to_teams_and_threads(void) {
  int cells[5][9] = {};
#pragma omp target teams loop map(cells)
  for (int row = 0; row < 5; row++) {
#pragma omp loop
    for (int column = 0; column < 9; column++) cells[row][column] += row * 9 + column;
  }
  for (int i = 0; i < 45; i++) CHECK(cells[i / 9][i % 9] == i);
}

int main(void) {
  check_offloading();
  const int sizes[] = {0, 1, kThreads - 1, kMost};
  for (int i = 0; i < 4; i++) {
    int trips = sizes[i];
    static_gives_contiguous_shares(trips);
    static_chunks_go_round(trips, 1);
    static_chunks_go_round(trips, 5);
    runtime_follows_omp_set_schedule(trips);
    dynamic_keeps_chunks_whole(trips);
    guided_covers_the_loop(trips);
    nowait_loops_do_not_disturb_each_other(trips);
    distribute_chunks_go_round(trips);
    if (trips > 0) lastprivate_takes_the_last_iteration(trips);
  }
  loop_construct_binds_to_teams_and_threads();
}
