// A team's sequential code runs once, and shares its variables with the parallel regions that it
// starts: directly, in called functions, recursively and through pointers.
// FLAGS: -O2
// FLAGS: -O0 -g
// SEEDS: 20
#include "../check.h"

enum { kTeams = 3, kItems = 50 };

#pragma omp declare target
static void fill(int* items, int value) {
#pragma omp parallel for
  for (int i = 0; i < kItems; i++) items[i] = value + i;
}

static int sum(const int* items, int count = kItems) {
  int total = 0;
  for (int i = 0; i < count; i++) total += items[i];
  return total;
}

static int filled_sum(int value) {
  int items[kItems];
  fill(items, value);
  return sum(items);
}

static int recursive_sum(int depth) {
  int items[kItems];
  fill(items, depth);
  int deeper = depth == 0 ? 0 : recursive_sum(depth - 1);
  return deeper + sum(items);
}

struct Row {
  int items[kItems];
  void square() {
#pragma omp parallel for
    for (int i = 0; i < kItems; i++) items[i] *= items[i];
  }
};

static Row counting_row() {
  Row row;
  fill(row.items, 0);
  return row;
}

static int sum_of_squares(Row row) {
  row.square();
  return sum(row.items);
}
#pragma omp end declare target

static int expected_sum(int value) { return kItems * value + kItems * (kItems - 1) / 2; }

static void sequential_code_runs_once_between_regions() {
  int runs[kTeams] = {}, totals[kTeams] = {};
#pragma omp target teams distribute num_teams(kTeams) thread_limit(40) map(runs, totals)
  for (int team = 0; team < kTeams; team++) {
    int items[kItems];
    int offset = team;
    for (int step = 0; step < 3; step++) {
      runs[team]++;
      offset *= 2;
#pragma omp parallel for
      for (int i = 0; i < kItems; i++) items[i] = offset + i;
      totals[team] += sum(items);
    }
  }
  for (int team = 0; team < kTeams; team++) {
    CHECK(runs[team] == 3);
    CHECK(totals[team] == expected_sum(2 * team) + expected_sum(4 * team) + expected_sum(8 * team));
  }
}

static void called_function_works_inside_and_outside_a_region() {
  int outside = 0, inside[8] = {};
#pragma omp target map(outside, inside)
  {
    outside = filled_sum(7);
#pragma omp parallel for
    for (int i = 0; i < 8; i++) inside[i] = filled_sum(i);
  }
  CHECK(outside == expected_sum(7));
  for (int i = 0; i < 8; i++) CHECK(inside[i] == expected_sum(i));
}

static void recursion_keeps_each_frame_apart() {
  int totals[kTeams] = {};
#pragma omp target teams distribute num_teams(kTeams) map(totals)
  for (int team = 0; team < kTeams; team++) totals[team] = recursive_sum(team);
  CHECK(totals[2] == expected_sum(0) + expected_sum(1) + expected_sum(2));
  CHECK(totals[0] == expected_sum(0));
}

static void regions_start_through_function_pointers(int choice) {
  int total = 0;
#pragma omp target map(total)
  {
    int (*functions[])(int) = {filled_sum, recursive_sum};
    total = functions[choice](1);
  }
  CHECK(total == expected_sum(1) + choice * expected_sum(0));
}

static void objects_passed_by_value_are_shared() {
  int total = 0;
#pragma omp target map(total)
  total = sum_of_squares(counting_row());
  CHECK(total == (kItems - 1) * kItems * (2 * kItems - 1) / 6);
}

static void variable_too_large_for_shared_memory_is_shared() {
  constexpr int kLarge = 30000;
  int totals[kTeams] = {};
#pragma omp target teams distribute num_teams(kTeams) map(totals)
  for (int team = 0; team < kTeams; team++) {
    int items[kLarge];
#pragma omp parallel for
    for (int i = 0; i < kLarge; i++) items[i] = team;
    totals[team] = sum(items, kLarge);
  }
  for (int team = 0; team < kTeams; team++) CHECK(totals[team] == team * kLarge);
}

static void firstprivate_of_a_target_is_shared_in_its_region() {
  int arrived = 0, seen = 0, threads = 0;
#pragma omp target map(from : seen, threads) firstprivate(arrived)
#pragma omp parallel num_threads(6)
  {
#pragma omp atomic
    arrived++;
#pragma omp barrier
#pragma omp masked
    seen = arrived, threads = omp_get_num_threads();
  }
  CHECK(seen == threads);
  CHECK(arrived == 0);
}

int main() {
  check_offloading();
  sequential_code_runs_once_between_regions();
  called_function_works_inside_and_outside_a_region();
  recursion_keeps_each_frame_apart();
  regions_start_through_function_pointers(0);
  regions_start_through_function_pointers(1);
  objects_passed_by_value_are_shared();
  variable_too_large_for_shared_memory_is_shared();
  firstprivate_of_a_target_is_shared_in_its_region();
}
