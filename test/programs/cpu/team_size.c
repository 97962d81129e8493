// A kernel that can tell the size of its teams sees the same size on every device.
// FLAGS: -O0
// FLAGS: -O2
#include "../check.h"

enum { kTeams = 3, kWidth = 96, kUsual = 256 };

static void thread_limit_alone_sets_the_size(void) {
  int ran[kTeams * kWidth] = {0};
#pragma omp target teams num_teams(kTeams) thread_limit(kWidth) map(tofrom : ran)
#pragma omp parallel
  ran[omp_get_team_num() * kWidth + omp_get_thread_num()]++;
  for (int i = 0; i < kTeams * kWidth; i++) CHECK(ran[i] == 1);
}

static void a_limit_known_at_run_time_does_too(int limit) {
  int size = 0, most = 0;
#pragma omp target teams num_teams(1) thread_limit(limit) map(tofrom : size, most)
  {
    most = omp_get_max_threads();
#pragma omp parallel
#pragma omp single
    size = omp_get_num_threads();
  }
  CHECK(size == limit && most == limit);
}

static void no_clause_gives_the_usual_size(void) {
  int size = 0, limit = 0;
#pragma omp target parallel map(tofrom : size, limit)
  if (omp_get_thread_num() == 0) size = omp_get_num_threads(), limit = omp_get_thread_limit();
  CHECK(size == kUsual && limit == kUsual);
}

static void threads_that_count_themselves(void) {
  int by_atomic = 0, by_reduction = 0, beside_loop = 0;
#pragma omp target teams num_teams(kTeams) thread_limit(kWidth) map(tofrom : by_atomic)
#pragma omp parallel
#pragma omp atomic
  by_atomic++;
#pragma omp target parallel thread_limit(kWidth) reduction(+ : by_reduction)
  by_reduction++;
#pragma omp target parallel thread_limit(kWidth) reduction(+ : beside_loop)
  {
    beside_loop++;
#pragma omp for
    for (int i = 0; i < 10; i++) beside_loop += 1000;
  }
  CHECK(by_atomic == kTeams * kWidth && by_reduction == kWidth && beside_loop == 10000 + kWidth);
}

static void a_loop_that_asks(void) {
  int sizes[500];
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(kWidth) map(from : sizes)
  for (int i = 0; i < 500; i++) sizes[i] = omp_get_num_threads();
  for (int i = 0; i < 500; i++) CHECK(sizes[i] == kWidth);
}

int main(void) {
  thread_limit_alone_sets_the_size();
  a_limit_known_at_run_time_does_too(40);
  a_limit_known_at_run_time_does_too(512);
  no_clause_gives_the_usual_size();
  threads_that_count_themselves();
  a_loop_that_asks();
}
