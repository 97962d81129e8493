// Scalar reductions in every construct, with teams that do not fill their warps.
// FLAGS: -O2
// FLAGS: -O0
// SEEDS: 20
#include <complex.h>

#include "../check.h"

enum { N = 1001 };
static const long kSum = (long)N * (N - 1) / 2;

static void every_operator(void) {
  long sum = 5;
  double product = 1;
  unsigned all_bits = ~0U, any_bits = 0, odd_bits = 0;
  char all = 1, any = 0;
  short least = 999;
  float greatest = -1;
  double complex turned = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum, turned) reduction(* : product) \
    reduction(& : all_bits) reduction(| : any_bits) reduction(^ : odd_bits) reduction(&& : all)    \
    reduction(|| : any) reduction(min : least) reduction(max : greatest)
  for (int i = 0; i < N; i++) {
    sum += i, turned += i * I;
    product *= i % 100 == 0 ? 2 : 1;
    all_bits &= ~(1U << i % 20), any_bits |= 1U << i % 20, odd_bits ^= i;
    all = all && i != 777, any = any || i == 778;
    least = i + 3 < least ? i + 3 : least;
    greatest = i > greatest ? i : greatest;
  }
  CHECK(sum == kSum + 5 && cimag(turned) == kSum && product == 2048);
  CHECK(all_bits == ~0xfffffU && any_bits == 0xfffff && odd_bits == N - 1);
  CHECK(!all && any && least == 3 && greatest == N - 1);
}

static void any_launch_shape(int teams, int threads) {
  long combined = 0, nested = 0, one_team = 0;
#pragma omp target teams distribute parallel for reduction(+ : combined) num_teams(teams) \
    thread_limit(threads)
  for (int i = 0; i < N; i++) combined += i;

#pragma omp target teams distribute reduction(+ : nested) num_teams(teams) thread_limit(threads)
  for (int row = 0; row < 7; row++) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < N / 7; i++) sum += row * (N / 7) + i;
    nested += sum;
  }

#pragma omp target parallel for reduction(+ : one_team) num_threads(threads)
  for (int i = 0; i < N; i++) one_team += i;
  CHECK(combined == kSum && nested == kSum && one_team == kSum);
}

#pragma omp declare target
static void add_up(long* total) {
#pragma omp for reduction(+ : total[0 : 1])
  for (int i = 0; i < N; i++) total[0] += i;
}
#pragma omp end declare target

static void parts_of_a_team(int threads) {
  long orphaned = 0, nested = 0, members = 0;
#pragma omp target map(orphaned, nested, members) thread_limit(128)
  {
    add_up(&orphaned);
#pragma omp parallel num_threads(threads) reduction(+ : nested)
    {
      add_up(&orphaned);
#pragma omp parallel for reduction(+ : nested) num_threads(1)
      for (int i = 0; i < 10; i++) nested++;
#pragma omp atomic
      members++;
    }
  }
  CHECK(orphaned == 2 * kSum && nested == 10 * members);
}

static void teams_without_a_loop(void) {
  int count = 0, teams = 0;
#pragma omp target teams reduction(+ : count) reduction(max : teams) num_teams(37) thread_limit(8)
  count++, teams = omp_get_num_teams();
  CHECK(count == teams);
}

static void no_iterations(int n) {
  int sum = 7;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(3)
  for (int i = 0; i < n; i++) sum++;
  CHECK(sum == 7);
}

int main(void) {
  every_operator();
  any_launch_shape(1, 1);
  any_launch_shape(3, 97);
  any_launch_shape(9, 5);
  parts_of_a_team(3);
  parts_of_a_team(70);
  teams_without_a_loop();
  no_iterations(-1);
}
