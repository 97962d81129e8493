// Loops that get a fast shape on a GPU, and those that are nearly the same but must not.
// FLAGS: -O2
// FLAGS: -O3 -g
// FLAGS: -O0
#include <limits.h>
#include <string.h>

#include "../check.h"

enum { N = 1000 };
static int visits[N];

static void each_visited_once(int count) {
  for (int i = 0; i < N; i++) CHECK(visits[i] == (i < count));
  memset(visits, 0, sizeof visits);
}

static void every_spelling(int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) visits[i]++;
  each_visited_once(n);
#pragma omp target
#pragma omp teams loop
  for (int i = 0; i < n; i++) visits[i]++;
  each_visited_once(n);
#pragma omp target teams
#pragma omp distribute parallel for
  for (int i = n - 1; i >= 0; i--) visits[i]++;
  each_visited_once(n);
#pragma omp target teams
#pragma omp loop
  for (int i = 0; i < n; i++) visits[i]++;
  each_visited_once(n);
#pragma omp target teams distribute simd
  for (long i = 0; i < n; i++) visits[i]++;
  each_visited_once(n);
}

static void bound_that_only_the_device_knows(void) {
  int n = 1;
#pragma omp target data map(n)
  {
#pragma omp target map(n)
    n = N;
#pragma omp target teams distribute parallel for map(n)
    for (int i = 0; i < n; i++) visits[i]++;
  }
  each_visited_once(N);
}

// Each iteration needs the one before it.
static void clauses_that_ask_for_one_thread(int one) {
  int chain[N] = {0};
#pragma omp target teams distribute parallel for num_teams(one) num_threads(one)
  for (int i = 1; i < N; i++) chain[i] = chain[i - 1] + 1;
  CHECK(chain[N - 1] == N - 1);
#pragma omp target teams distribute parallel for num_teams(1) if (parallel : !one)
  for (int i = 1; i < N; i++) chain[i] = chain[i - 1] + 2;
  CHECK(chain[N - 1] == 2 * (N - 1));
#pragma omp target teams distribute num_teams(one)
  for (int i = 1; i < N; i++) chain[i] = chain[i - 1] + 3;
  CHECK(chain[N - 1] == 3 * (N - 1));
}

static void last_iteration(int n) {
  int last = -1;
#pragma omp target teams distribute parallel for lastprivate(last) map(last)
  for (int i = 0; i < n; i++) last = 2 * i;
  CHECK(last == 2 * (n - 1));
#pragma omp target teams distribute lastprivate(last) map(last)
  for (int i = 0; i < n; i++) last = 3 * i;
  CHECK(last == 3 * (n - 1));
}

static void collapsed(int planes, int rows, int columns) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int k = 0; k < planes; k++)
    for (int j = 0; j < rows; j++)
      for (int i = 0; i < columns; i++) visits[(k * rows + j) * columns + i]++;
  each_visited_once(planes * rows * columns);
}

// The same division recovers collapsed indices past 2^32.
static void wide_quotients(long offset, long divisor) {
  long quotients[8], remainders[8];
#pragma omp target teams distribute parallel for
  for (long i = 0; i < 8; i++) {
    quotients[i] = (i - offset) / divisor;
    remainders[i] = (i - offset) % divisor;
  }
  for (long i = 0; i < 8; i++)
    CHECK(quotients[i] == (i - offset) / divisor && remainders[i] == (i - offset) % divisor);
}

// Clang tells the runtime that this loop has billions of iterations.
static void collapsed_and_empty(int from, int to) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int j = from; j < to; j += 2)
    for (int i = 0; i < from; i++) visits[i]++;
  each_visited_once(0);
}

static void explicit_schedule_is_kept(void) {
  int team[N], teams = 0;
#pragma omp target teams distribute parallel for dist_schedule(static, 100) num_teams(3) \
    reduction(max : teams)
  for (int i = 0; i < N; i++) team[i] = omp_get_team_num(), teams = omp_get_num_teams();
  for (int i = 0; i < N; i++) CHECK(team[i] == i / 100 % teams);
}

int main(void) {
  every_spelling(N - 3);
  every_spelling(0);
  every_spelling(-5);
  bound_that_only_the_device_knows();
  clauses_that_ask_for_one_thread(1);
  last_iteration(777);
  collapsed(7, 11, 12);
  collapsed_and_empty(9, 2);
  wide_quotients(-(1L << 40), 7);
  wide_quotients(4, -3);
  wide_quotients(-LONG_MAX + 7, 5000000000);
  explicit_schedule_is_kept();
  omp_set_num_teams(2);
  collapsed(7, 11, 12);
}
