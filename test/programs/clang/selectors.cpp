// A metadirective obeys selectors that are known only at run time.
// FLAGS: -Wall -Wextra -Werror
#include "../check.h"

static int where(bool offload) {
  int on_device = -1;
#pragma omp metadirective when(user = {condition(offload)} : target map(from : on_device))
  on_device = !omp_is_initial_device();
  return on_device;
}

static int first_that_holds(int a, int b) {
  int threads = 0;
#pragma omp metadirective when(user = {condition(a)} : parallel num_threads(2)) \
    when(user = {condition(b)} : parallel num_threads(3)) default(parallel num_threads(4))
  {
#pragma omp atomic
    threads++;
  }
  return threads;
}

static int best_score(int a, int b) {
  int threads = 0;
#pragma omp metadirective when(user = {condition(score(1) : a)} : parallel num_threads(2)) \
    when(user = {condition(score(9) : b)} : parallel num_threads(3))
#pragma omp atomic
  threads++;
  return threads;
}

template <int N>
struct Solver {
  int last(int size) {
    int value = -1, on_device = 0;
#pragma omp metadirective when(                                                        \
        user = {condition(N > 1 && size > 4)} : target parallel for lastprivate(value) \
            map(on_device)) default(parallel for lastprivate(value))
    for (int i = 0; i < size; i++)
      if (i == size - 1)
        value = i, on_device = !omp_is_initial_device();
      else
        value = 0;
    return 10 * value + on_device;
  }
};

static int on_kind(int device) {
  int found = 0;
#pragma omp metadirective when( \
        target_device = {device_num(device), kind(nohost)} : target device(device) map(found))
  found = 1 + !omp_is_initial_device();
  return found;
}

static void inside_a_region(int many) {
  int threads = 0, limit = 3, rounds = 0;
#pragma omp target map(threads)
#pragma omp metadirective when(user = {condition(many)} : parallel num_threads(4))
#pragma omp atomic
  threads++;
  CHECK(threads == (many ? 4 : 1));

  // Only the devices' variant names `limit`.
  threads = 0;
#pragma omp target map(threads)
#pragma omp metadirective when(device = {kind(nohost)} : parallel num_threads(limit))
#pragma omp atomic
  threads++;
  CHECK(threads == 3);

#pragma omp target map(threads) thread_limit(limit)
#pragma omp metadirective when(device = {kind(nohost)} : nothing) default(teams thread_limit(9))
  threads = omp_get_thread_limit();
  CHECK(threads == 3);

  for (int i = 0; i < 3; i++)
#pragma omp metadirective when(user = {condition(0)} : parallel)
    rounds++;
  CHECK(rounds == 3);
}

static void without_a_statement(bool fetch) {
  int value = 1;
#pragma omp target data map(to : value)
  {
    value = 2;
#pragma omp metadirective when(user = {condition(fetch)} : target update from(value))
    int seen = value;
    CHECK(seen == (fetch ? 1 : 2));
  }
}

int main() {
  CHECK(where(true) == 1 && where(false) == 0);
  CHECK(first_that_holds(1, 1) == 2 && first_that_holds(0, 1) == 3 && first_that_holds(0, 0) == 4);
  CHECK(best_score(1, 1) == 3 && best_score(1, 0) == 2 && best_score(0, 0) == 1);
  CHECK(Solver<2>().last(8) == 71 && Solver<2>().last(3) == 20 && Solver<1>().last(8) == 70);
  CHECK(on_kind(0) == 2 && on_kind(omp_get_initial_device()) == 1);
  for (bool choice : (bool[]){false, true}) {
    inside_a_region(choice);
    without_a_statement(choice);
  }
}
