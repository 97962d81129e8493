// Sizes past 32 bits, and directives that allocate nothing once they have run.
// ARCHS: cpu
// DEVICES: cpu
#include <sys/mman.h>

#include "../check.h"

static _Thread_local long allocations;
void* __libc_malloc(size_t bytes);
void* malloc(size_t bytes) { return allocations++, __libc_malloc(bytes); }

// Only the pages at its end are ever touched.
static void an_array_may_pass_4_gib(void) {
  size_t length = (size_t)9 << 29;
  char* bytes = mmap(NULL, length, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(bytes != MAP_FAILED);
  bytes[length - 2] = 20;
#pragma omp target data map(alloc : bytes[0 : length])
  {
#pragma omp target update to(bytes[length - 2 : 1])
#pragma omp target
    bytes[length - 1] = (char)(bytes[length - 2] + 1);
#pragma omp target update from(bytes[length - 1 : 1])
  }
  CHECK(bytes[length - 1] == 21);
  munmap(bytes, length);
}

static void a_loop_may_pass_2_to_the_32_iterations(void) {
  long count = (1L << 32) + 3, sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (long i = 0; i < count; i++) sum += i >> 32;
  CHECK(sum == 3);
}

static void repeated_directives_allocate_nothing(void) {
  double values[256] = {0}, factors[4] = {1}, sum = 0;
  long before = 0;
  for (int round = 0; round < 20; round++) {
    if (round == 10) before = allocations;
#pragma omp target data map(values)
#pragma omp target teams distribute parallel for firstprivate(factors) reduction(+ : sum)
    for (int i = 0; i < 256; i++) sum += values[i] += factors[0];
  }
  CHECK(before > 0 && allocations == before && sum == 256 * 210);
}

int main(void) {
  an_array_may_pass_4_gib();
  a_loop_may_pass_2_to_the_32_iterations();
  repeated_directives_allocate_nothing();
}
