// With no version flag, OpenMP 5.2's spellings work beside 5.1's.
// FLAGS: -Wall -Wextra -Werror
#include "../check.h"

enum { N = 40 };

int scale = 2, shift = 1;
#pragma omp declare target enter(scale)
#pragma omp declare target to(shift)

#pragma omp declare simd linear(index : val, step(2)) uniform(values)
static int element(const int* values, int index) { return values[index]; }

static void maps(void) {
  int values[2] = {1, 1};
#pragma omp target enter data map(values)
  values[0] = 5;
#pragma omp target map(to, always : values)
  values[1] = scale * values[0] + shift;
  CHECK(values[1] == 1);
#pragma omp target exit data map(present : values)
  CHECK(values[1] == 11);
#pragma omp target map(always : values)
  values[1] += 1;
  CHECK(values[1] == 12);
}

static void metadirectives(int wanted) {
  int threads = 0;
#pragma omp target map(threads)
#pragma omp metadirective when(user = {condition(wanted)} : parallel num_threads(2)) \
    otherwise(parallel num_threads(1))
  {
#pragma omp atomic
    threads++;
  }
  CHECK(threads == 1 + wanted);
}

static void doacross(void) {
  int sums[N] = {1};
#pragma omp target parallel for ordered(1) schedule(static, 1) num_threads(4)
  for (int i = 1; i < N; i++) {
#pragma omp ordered doacross(sink : i - 1)
    sums[i] = sums[i - 1] + 1;
#pragma omp ordered doacross(source:)
  }
  CHECK(sums[N - 1] == N);
#pragma omp parallel for ordered(1) schedule(static, 1) num_threads(4)
  for (int i = N - 3; i > 0; i -= 2) {
#pragma omp ordered doacross(sink : omp_cur_iteration - 1)
    sums[i] = sums[i + 2] + 1;
#pragma omp ordered doacross(source : omp_cur_iteration)
  }
  CHECK(sums[1] == N + N / 2 - 1);
}

static void linear(void) {
  int values[2 * N], at = 0, sum = 0, val = 2;
  for (int i = 0; i < 2 * N; i++) values[i] = i;
#pragma omp target simd linear(at : step(2)) reduction(+ : sum)
  for (int i = 0; i < N; i++) sum += element(values, (at += 2) - 2);
  CHECK(at == 2 * N && sum == N * (N - 1));
#pragma omp parallel for linear(at : val) num_threads(4)
  for (int i = 0; i < N; i++) at += val;
  CHECK(at == 4 * N);
}

static void objects(void) {
  const omp_alloctrait_t traits[1] = {{omp_atk_alignment, 256}};
  omp_allocator_handle_t aligned = omp_null_allocator;
  int remainder = 1;
#pragma omp target uses_allocators(memspace(omp_default_mem_space), traits(traits) : aligned) \
    map(remainder)
  {
    void* block = omp_alloc(8, aligned);
    remainder = (int)((size_t)block % 256);
    omp_free(block, aligned);
  }
  CHECK(remainder == 0);
  omp_depend_t dependence;
#pragma omp depobj(dependence) depend(in : remainder)
#pragma omp depobj(dependence) destroy(dependence)
}

int main(void) {
  maps();
  metadirectives(0);
  metadirectives(1);
  doacross();
  linear();
  objects();
}
