// Commits the fault that its argument names. Each is marked on the line to be reported.
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Holder {
  int* data;
};

static int result;

static void follow(int* pointer) {
  struct Holder holder = {pointer};
#pragma omp target map(to : holder) map(from : result)
  result = holder.data[1];  // FAULT: follow
}

static void host_pointer(void) { follow(calloc(4, sizeof(int))); }
static void null_pointer(void) { follow(NULL); }
static void unmapped_pointer(void) { follow((int*)0x100000); }
static void misaligned(void) { follow((int*)((char*)omp_target_alloc(64, 0) + 1)); }
static void other_device(void) { follow(omp_target_alloc(64, 1)); }
static void past_the_end(void) { follow((int*)omp_target_alloc(1 << 20, 0) + (1 << 18)); }

static void freed(void) {
  int* data = omp_target_alloc(4096, 0);
  omp_target_free(data, 0);
  follow(data);
}

static int twice(int x) { return 2 * x; }

static void host_function(void) {
  uintptr_t function = (uintptr_t)twice;
#pragma omp target map(from : result)
  result = ((int (*)(int))function)(1);  // FAULT: host_function
}

static void wild_index(void) {
  unsigned far = 0x3fffffff;
#pragma omp target teams num_teams(1) thread_limit(32) map(from : result)
  {
    int tile[64];
#pragma omp parallel
    tile[far + omp_get_thread_num()] = 1;  // FAULT: wild_index
    result = tile[far % 64];
  }
}

static void other_stack(void) {
  volatile int* published;
#pragma omp target parallel num_threads(2) map(from : published, result)
  {
    if (omp_get_thread_num() == 0) published = __builtin_alloca(sizeof(int));
#pragma omp barrier
    if (omp_get_thread_num() == 1) result = *published;  // FAULT: other_stack
#pragma omp barrier
  }
}

static void skipped_barrier(void) {
#pragma omp target parallel num_threads(128) thread_limit(128) map(tofrom : result)
  if (omp_get_thread_num() == 3) {
#pragma omp barrier  // FAULT: skipped_barrier
    result = 1;
  }
}

static void endless_wait(void) {
  int flag = 0;
#pragma omp target teams distribute parallel for num_teams(3) map(tofrom : flag, result)
  for (int i = 0; i < 500; i++) {
    int spins = 0;
    while (!__atomic_load_n(&flag, __ATOMIC_RELAXED)) spins++;  // FAULT: endless_wait
    result = spins;
  }
}

static long descend(volatile long* above) {
  return *above < 0 ? 0 : descend(&(long){*above + 1}) + *above;  // FAULT: recursion
}

static void recursion(void) {
#pragma omp target map(from : result)
  result = descend(&(long){0});
}

static void large_frame(void) {
#pragma omp target map(tofrom : result)  // FAULT: large_frame
  {
    volatile char frame[600 << 10];
    frame[result] = 1;
  }
}

static void large_shared(void) {
#pragma omp target ompx_dyn_cgroup_mem(300 << 10)  // FAULT: large_shared
  result = 1;
}

static void division(void) {
#pragma omp target map(tofrom : result)  // FAULT: division
  result = 100 / result;                 // FAULT: divisor
}

static void trap(void) {
#pragma omp target map(to : result)
  if (result == 0) __builtin_trap();  // FAULT: trap
}

static void host_crash(void) {
  follow(omp_target_alloc(64, 0));
  *(volatile int*)16 = 0;
}

int main(int argc, char** argv) {
#define OFFER(name) \
  if (argc > 1 && strcmp(argv[1], #name) == 0) name()
  OFFER(host_pointer);
  OFFER(null_pointer);
  OFFER(unmapped_pointer);
  OFFER(misaligned);
  OFFER(other_device);
  OFFER(past_the_end);
  OFFER(freed);
  OFFER(host_function);
  OFFER(other_stack);
  OFFER(wild_index);
  OFFER(skipped_barrier);
  OFFER(endless_wait);
  OFFER(recursion);
  OFFER(large_frame);
  OFFER(large_shared);
  OFFER(division);
  OFFER(trap);
  OFFER(host_crash);
}
