// Atomic sums that each core holds for a while come out as if every update had gone to memory.
// ARCHS: cpu
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=3
#include <math.h>
#include <stdint.h>

#include "../check.h"

enum { N = 200000, BINS = 9001 };
static double reals[N], sums[N];
static int counts[BINS];

static unsigned scrambled(int i) { return (unsigned)i * 2654435761U >> 8; }

// Over fewer and over more elements than a core has room for, and in loops too short for any.
static void histogram(int n, int bins) {
  static int expected[BINS];
  static int64_t wide[BINS];
  for (int k = 0; k < bins; k++) wide[k] = counts[k] = expected[k] = k;
  for (int i = 0; i < n; i++) expected[scrambled(i) % bins] += i % 7 - 2;
#pragma omp target teams distribute parallel for map(counts)
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    counts[scrambled(i) % bins] += i % 7;
#pragma omp atomic
    counts[scrambled(i) % bins] -= 2;
  }
#pragma omp target teams distribute parallel for map(wide)
  for (int i = 0; i < n; i++)
#pragma omp atomic
    wide[scrambled(i) % bins] += (int64_t)(i % 7 - 2) * (1L << 33);
  for (int k = 0; k < bins; k++) {
    CHECK(counts[k] == expected[k]);
    CHECK(wide[k] == k + (expected[k] - k) * (1L << 33));
  }
}

// One iteration makes all the updates of an element, so there is only one right rounding.
static void rounding(int rows, int length) {
  for (int i = 0; i < rows; i++) sums[i] = 1e9 / (i + 1);
#pragma omp target teams distribute parallel for map(sums)
  for (int i = 0; i < rows; i++)
    for (int k = 0; k < length; k++)
#pragma omp atomic
      sums[i] += 1.0 / (i + k + 3);
  for (int i = 0; i < rows; i++) {
    double expected = 1e9 / (i + 1);
    for (int k = 0; k < length; k++) expected += 1.0 / (i + k + 3);
    CHECK(sums[i] == expected);
  }
}

// The same array comes as `updated` and as `read`, which the loop walks by `step`.
__attribute__((noinline)) static void updateAndRead(double* updated, const double* read,
                                                    long step) {
#pragma omp target teams distribute parallel for map(from : sums)
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    updated[i * step] += 1;
    sums[i] = read[i * step];
  }
}

__attribute__((noinline)) static void updateAndGather(double* updated, const double* read) {
#pragma omp target teams distribute parallel for map(from : sums)
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    updated[i * 7 % N] += 1;
    sums[i] = read[i * 7 % N];
  }
}

static void ownUpdatesAreSeen(void) {
  for (int i = 0; i < N; i++) reals[i] = 0;
#pragma omp target data map(reals)
  {
    updateAndRead(reals, reals, 1);
    for (int i = 0; i < N; i++) CHECK(sums[i] == 1);
    updateAndRead(&reals[N - 1], &reals[N - 1], -1);
    for (int i = 0; i < N; i++) CHECK(sums[i] == 2);
    updateAndGather(reals, reals);
    for (int i = 0; i < N; i++) CHECK(sums[i] == 3);
  }
}

// This loop runs on lanes, which take the update in turn.
static void withMath(void) {
  int expected = 0, total = 0;
  for (int k = 0; k < BINS; k++) counts[k] = 0;
  for (int i = 0; i < N; i++) {
    reals[i] = i % 5 + 1;
    expected += i % 5 >= 2 ? i % 3 : 0;
  }
#pragma omp target teams distribute parallel for map(counts) map(to : reals)
  for (int i = 0; i < N; i++)
    if (log(reals[i]) > 1)
#pragma omp atomic
      counts[(int)exp(reals[i])] += i % 3;
  for (int k = 0; k < BINS; k++) total += counts[k];
  CHECK(total == expected && counts[20] + counts[54] + counts[148] == expected);
}

static void specialValues(void) {
  float cells[4] = {INFINITY, 0, -0.0F, 0};
  const float terms[4] = {1, NAN, -0.0F, 3e38F};
#pragma omp target teams distribute parallel for map(cells) map(to : terms)
  for (int i = 0; i < N; i++)
#pragma omp atomic
    cells[i % 4] += terms[i % 4];
  CHECK(cells[0] == INFINITY && isnan(cells[1]) && signbit(cells[2]) && cells[3] == INFINITY);
}

// One core's share adds up to more than the largest float, though the variable never does.
static void wholeRange(void) {
  for (int round = 0; round < 100; round++) {
    float sum = -3e38F;
#pragma omp target teams distribute parallel for map(sum)
    for (int i = 0; i < N; i++)
#pragma omp atomic
      sum += i < 2 ? 2.5e38F : i == N - 1 ? 1e38F : 0;
    CHECK(sum > 2.9e38F && sum < 3.1e38F);
  }
}

int main(void) {
  check_offloading();
  for (int n = 1; n <= N; n *= 7)
    for (int bins = 1; bins <= BINS; bins = 20 * bins + 1) histogram(n, bins);
  rounding(5000, 40);
  ownUpdatesAreSeen();
  withMath();
  specialValues();
  wholeRange();
}
