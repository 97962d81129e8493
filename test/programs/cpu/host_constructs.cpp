// What only the cpu device can run: waiting threads, deferred tasks, exceptions and the like.
// ARCHS: cpu
// DEVICES: cpu
// ENV: OMP_CANCELLATION=true
// PRINTS: device copy ended with 5
// FLAGS: -O0
// FLAGS: -O2
#include <pthread.h>

#include "../check.h"

#pragma omp declare target
static struct Global {
  int value = omp_is_initial_device() ? 0 : 4 + omp_get_num_threads();
  ~Global() { printf("device copy ended with %d\n", value); }
} global;
#pragma omp end declare target

static void global_is_constructed() {
  int seen = 0;
#pragma omp target map(seen)
  seen = global.value;
  CHECK(seen == 5);
}

static void nested_teams_are_concurrent() {
  int arrived = 0;
#pragma omp target map(arrived)
  {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(3)
#pragma omp parallel num_threads(2)
    {
      __atomic_fetch_add(&arrived, 1, __ATOMIC_SEQ_CST);
      while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < 6) sched_yield();
    }
  }
  CHECK(arrived == 6);
}

static void doacross_and_ordered() {
  int grid[20][20] = {}, order[50], next = 0;
#pragma omp target parallel num_threads(4) map(grid, order, next)
  {
#pragma omp for ordered(2) schedule(dynamic)
    for (int j = 1; j < 20; j++)
      for (int i = 1; i < 20; i++) {
#pragma omp ordered depend(sink : j - 1, i) depend(sink : j, i - 1)
        grid[j][i] = 1 + (grid[j - 1][i] + grid[j][i - 1] + 1) / 2;
#pragma omp ordered depend(source)
      }
#pragma omp for ordered schedule(guided)
    for (int i = 0; i < 100; i++)
      if (i % 2) {
#pragma omp ordered
        order[next++] = i;
      }
  }
  for (int j = 1; j < 20; j++)
    for (int i = 1; i < 20; i++) CHECK(grid[j][i] == 1 + (grid[j - 1][i] + grid[j][i - 1] + 1) / 2);
  for (int i = 0; i < 50; i++) CHECK(order[i] == 2 * i + 1);
}

static void scan_and_copyprivate() {
  int sums[100], sum = 0, agreed = 0;
#pragma omp target map(sums, sum)
#pragma omp parallel for reduction(inscan, + : sum) num_threads(3)
  for (int i = 0; i < 100; i++) {
    sum += i;
#pragma omp scan inclusive(sum)
    sums[i] = sum;
  }
  for (int i = 0; i < 100; i++) CHECK(sums[i] == i * (i + 1) / 2);
#pragma omp target parallel num_threads(5) reduction(+ : agreed)
  {
    int value = 0;
#pragma omp single copyprivate(value)
    value = 7;
    agreed += value;
  }
  CHECK(agreed == 35);
}

static int fibonacci(int n) {
  if (n < 2) return n;
  int one, other;
#pragma omp task shared(one) untied
  one = fibonacci(n - 1);
#pragma omp task shared(other) final(n < 8)
  other = fibonacci(n - 2);
#pragma omp taskwait
  return one + other;
}

static void tasks() {
  int number = 0, chain = 0, sum = 0, after_event = 0;
#pragma omp target parallel num_threads(4) map(number, chain, sum, after_event)
#pragma omp single
  {
    number = fibonacci(16);
    for (int i = 0; i < 1000; i++) {
#pragma omp task depend(inout : chain)
      chain = chain == i ? i + 1 : -1;
    }
#pragma omp taskloop reduction(+ : sum) grainsize(7)
    for (int i = 0; i < 1000; i++) sum += i;
    omp_event_handle_t event;
    int fulfilled = 0;
#pragma omp task detach(event) depend(out : after_event)
    {
    }
#pragma omp task depend(in : after_event) shared(fulfilled)
    after_event = fulfilled;
    fulfilled = 1;
    omp_fulfill_event(event);
#pragma omp taskwait
  }
  CHECK(number == 987 && chain == 1000 && sum == 499500 && after_event == 1);
}

static void cancellation() {
  int passed = 0;
#pragma omp target parallel num_threads(4) map(passed)
  {
#pragma omp cancel parallel if (omp_get_thread_num() == 2)
#pragma omp barrier
#pragma omp atomic
    passed++;
  }
  CHECK(passed == 0);
}

static void exceptions() {
  long caught = 0;
#pragma omp target teams distribute parallel for reduction(+ : caught)
  for (int i = 0; i < 100; i++) {
    try {
      if (i % 10 == 0) throw i;
    } catch (int thrown) {
      caught += thrown;
    }
  }
  CHECK(caught == 450);
}

static void allocator_traits() {
  bool aligned = false, refused = false;
#pragma omp target map(aligned, refused)
  {
    omp_alloctrait_t traits[] = {
        {omp_atk_alignment, 512}, {omp_atk_pool_size, 1000}, {omp_atk_fallback, omp_atv_null_fb}};
    omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);
    void* block = omp_alloc(600, pool);
    aligned = block && (size_t)block % 512 == 0;
    refused = !omp_alloc(600, pool);
    omp_free(block, pool);
    omp_destroy_allocator(pool);
  }
  CHECK(aligned && refused);
}

static void* launch_often(void*) {
  for (int round = 0; round < 50; round++) {
    long sum = 0, members = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 100000; i++) sum += i % 7;
#pragma omp target parallel num_threads(3) map(members)
    {
#pragma omp barrier
#pragma omp critical
      members++;
    }
    CHECK(sum == 299995 && members == 3);
  }
  return nullptr;
}

static void several_host_threads() {
  pthread_t threads[4];
  for (pthread_t& thread : threads) CHECK(!pthread_create(&thread, nullptr, launch_often, nullptr));
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
}

int main() {
  check_offloading();
  global_is_constructed();
  nested_teams_are_concurrent();
  doacross_and_ordered();
  scan_and_copyprivate();
  tasks();
  cancellation();
  exceptions();
  allocator_traits();
  several_host_threads();
}
