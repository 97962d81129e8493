// Device variables with padding, globals in tasks, and allocators with traits.
// FLAGS: -O0
// FLAGS: -O2
#include <stdint.h>

#include "../check.h"

#pragma omp begin declare target
struct Material {
  char tag;
  double density;
} steel = {'s', 7.5};
static union {
  char small;
  long large;
} either = {3};
const struct Material lead = {'l', 11};
int sparse[100] = {1, 2};
#pragma omp end declare target

static void padding(void) {
  double sum = 0;
  steel.density = 8;
#pragma omp target update to(steel)
#pragma omp target map(sum)
  sum = steel.density + either.small + lead.density + sparse[1], sparse[99] = 4;
#pragma omp target update from(sparse)
  CHECK(sum == 24 && sparse[99] == 4);
}

int totals[8], unlisted[8], factor = 3, count;
int* heap;

static void globals_in_tasks(void) {
  static int kept[2];
  heap = calloc(8, sizeof *heap);
#pragma omp target map(totals, heap[0 : 8], count)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    for (int i = 0; i < 8; i++) {
#pragma omp task
      totals[i] = heap[i] = factor * i;
    }
#pragma omp taskloop
    for (int i = 0; i < 8; i++) unlisted[i] = i;
#pragma omp task
    kept[1] = count = 6;
  }
  CHECK(totals[7] == 21 && heap[7] == 21 && unlisted[7] == 7 && kept[1] == 6 && count == 6);
#pragma omp target parallel num_threads(1) nowait
#pragma omp task
  totals[0] = factor++;
#pragma omp taskwait
  CHECK(totals[0] == 3 && factor == 3);
}

static void allocator_traits(void) {
  const omp_alloctrait_t traits[1] = {{omp_atk_alignment, 256}};
  omp_allocator_handle_t aligned;
  int misplaced = 0;
#pragma omp target parallel num_threads(4) uses_allocators(aligned(traits)) reduction(+ : misplaced)
  {
    int* block = omp_alloc(sizeof(int), aligned);
    misplaced += !block || (uintptr_t)block % 256 != 0;
    omp_free(block, aligned);
  }
  CHECK(misplaced == 0);
}

int main(void) {
  padding();
  globals_in_tasks();
  allocator_traits();
}
