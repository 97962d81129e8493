// The omp_* routines describe the teams, threads and nesting that the clauses asked for.
#include "../check.h"

struct View {
  int thread, threads, level, active_level, in_parallel, outer_thread, outer_threads, beyond;
};

#pragma omp declare target
static struct View look(void) {
  return (struct View){omp_get_thread_num(), omp_get_num_threads(),
                       omp_get_level(),      omp_get_active_level(),
                       omp_in_parallel(),    omp_get_ancestor_thread_num(1),
                       omp_get_team_size(1), omp_get_team_size(omp_get_level() + 1)};
}
#pragma omp end declare target

static void levels_follow_the_nesting(void) {
  struct View sequential, outer, inner;
#pragma omp target map(from : sequential, outer, inner)
  {
    sequential = look();
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == omp_get_num_threads() - 1) {
#pragma omp parallel num_threads(2)
#pragma omp masked
      inner = look();
      outer = look();
    }
  }
  CHECK(sequential.level == 0 && sequential.thread == 0 && sequential.threads == 1);
  CHECK(!sequential.in_parallel && sequential.outer_threads == -1);
  CHECK(outer.level == 1 && outer.threads <= 3 && outer.thread == outer.threads - 1);
  CHECK(outer.in_parallel == (outer.threads > 1) && outer.active_level == outer.in_parallel);
  CHECK(inner.level == 2 && inner.thread == 0 && inner.threads == 1 && inner.beyond == -1);
  CHECK(inner.outer_thread == outer.thread && inner.outer_threads == outer.threads);
}

static void false_if_clause_gives_one_thread(int allowed) {
  struct View view;
#pragma omp target parallel if (parallel : allowed) map(from : view)
  view = look();
  CHECK(view.threads == 1 && view.level == 1 && !view.in_parallel);
}

static void limits_bound_teams_and_threads(int limit) {
  int teams[4] = {}, threads[4] = {}, limits[4] = {};
#pragma omp target teams num_teams(4) thread_limit(limit) map(teams, threads, limits)
  {
    int team = omp_get_team_num();
    teams[team] = omp_get_num_teams();
#pragma omp parallel num_threads(500)
#pragma omp masked
    threads[team] = omp_get_num_threads(), limits[team] = omp_get_thread_limit();
  }
  for (int team = 0; team < 4; team++) {
    CHECK(teams[team] == 4);
    CHECK(threads[team] >= 1 && threads[team] <= limits[team] && limits[team] <= limit);
  }
}

static void omp_set_num_threads_bounds_the_next_region(void) {
  int most = 0, threads = 0;
#pragma omp target map(most, threads)
  {
    omp_set_num_threads(2);
    most = omp_get_max_threads();
#pragma omp parallel
#pragma omp masked
    threads = omp_get_num_threads();
  }
  CHECK(most >= 1 && most <= 2 && threads >= 1 && threads <= 2);
}

static void device_knows_its_number_and_time(void) {
  int number = -1, devices = -1;
  double earlier = 0, later = -1;
#pragma omp target map(number, devices, earlier, later)
  {
    earlier = omp_get_wtime();
    number = omp_get_device_num();
    devices = omp_get_num_devices();
    later = omp_get_wtime();
  }
  CHECK(number == omp_get_default_device() && devices == omp_get_num_devices());
  CHECK(later >= earlier && later - earlier < 60);
}

int main(void) {
  check_offloading();
  levels_follow_the_nesting();
  false_if_clause_gives_one_thread(0);
  limits_bound_teams_and_threads(5);
  limits_bound_teams_and_threads(100);
  omp_set_num_threads_bounds_the_next_region();
  device_knows_its_number_and_time();
}
