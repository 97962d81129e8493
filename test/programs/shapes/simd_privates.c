// Each lane of a simd loop has its own private arrays, though Clang makes one for them all.
// FLAGS: -O2
// FLAGS: -O3
#include <string.h>

#include "../check.h"

enum { N = 90 };

static volatile int three = 3, four = 4;

static void check_counts(int* counts) {
  for (int k = 0; k < 3; k++) CHECK(counts[k] == N / 3);
  memset(counts, 0, 3 * sizeof *counts);
}

static void reductions(int m, int offload) {
  int counts[3] = {0}, rows[4][3];
#pragma omp target simd reduction(+ : counts) if (target : offload)
  for (int i = 0; i < N; i++) counts[i % m]++;
  check_counts(counts);

#pragma omp target teams distribute parallel for simd reduction(+ : counts) if (target : offload)
  for (int i = 0; i < N; i++) counts[i % m]++;
  check_counts(counts);

#pragma omp target parallel for schedule(dynamic, 32) reduction(+ : counts) if (target : offload)
  for (int i = 0; i < N; i++) counts[i % m]++;
  check_counts(counts);

#pragma omp target teams distribute parallel for if (target : offload)
  for (int row = 0; row < 4; row++) {
    int own[3] = {0};
#pragma omp simd reduction(+ : own)
    for (int i = 0; i < N; i++) own[i % m]++;
    for (int k = 0; k < 3; k++) rows[row][k] = own[k];
  }
  for (int row = 0; row < 4; row++) check_counts(rows[row]);
}

static void check_numbers(int* got) {
  for (int i = 0; i < N; i++) CHECK(got[i] == i);
  memset(got, 0, N * sizeof *got);
}

// Returns i, when m is 4.
static int through(int* scratch, int i, int m) {
  scratch[i % m] = i;
  scratch[(i + 1) % m] = -i;
  return scratch[(i + 4) % m];
}

static int through_local(int i, int m) {
  int scratch[4];
  return through(scratch, i, m);
}

static void scratch_arrays(int m, int offload) {
  int got[N] = {0}, scratch[4];
#pragma omp target simd private(scratch) if (target : offload)
  for (int i = 0; i < N; i++) got[i] = through(scratch, i, m);
  check_numbers(got);

#pragma omp target simd if (target : offload)
  for (int i = 0; i < N; i++) got[i] = through_local(i, m);
  check_numbers(got);

#pragma omp target teams distribute parallel for simd if (target : offload)
  for (int i = 0; i < N; i++) {
    int own[4];
    got[i] = through(own, i, m);
  }
  check_numbers(got);
}

int main(void) {
  for (int offload = 0; offload <= 1; offload++) {
    reductions(three, offload);
    scratch_arrays(four, offload);
  }
}
