// Each loop shape that the cpu passes rewrite gives its serial result, at awkward sizes.
// ARCHS: cpu
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=3
#include <math.h>
#include <string.h>

#include "../check.h"

enum { MOST = 300 * 300 };
static double x[MOST], y[MOST], z[MOST];

static void collapse_with_steps(int rows, int columns) {
  memset(z, 0, sizeof z);
#pragma omp target teams distribute parallel for collapse(3)
  for (int j = rows - 1; j >= 0; j--)
    for (unsigned k = 0; k < 2; k++)
      for (int i = -3; i < columns - 3; i += 2) z[(j * 2 + k) * columns + i + 3] += j + 0.5 * i + k;
  for (int j = 0; j < rows; j++)
    for (int k = 0; k < 2; k++)
      for (int i = -3; i < columns - 3; i++)
        CHECK(z[(j * 2 + k) * columns + i + 3] == (i % 2 ? j + 0.5 * i + k : 0));
}

static void division_by_hand(int count, int divisor) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; i++) z[i] = (int)(i / divisor) * 1000.0 + (i - 50) % divisor;
  for (int i = 0; i < count; i++) CHECK(z[i] == (int)(i / divisor) * 1000.0 + (i - 50) % divisor);
}

static void lanes_through_inner_loop(int n) {
  double total = 0, expected_total = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : total)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += x[i * n + k] * y[k * n + j];
      total += z[i * n + j] = sum;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += x[i * n + k] * y[k * n + j];
      CHECK(z[i * n + j] == sum);
      expected_total += sum;
    }
  CHECK(total == expected_total);
}

// Any other order of the inner sum would lose different low bits.
static void inner_sum_keeps_its_order(int n) {
#pragma omp target parallel for
  for (int row = 0; row < n; row++) {
    double sum = 1e16;
    for (int k = 0; k < n; k++) sum += x[row * n + k];
    z[row] = sum;
  }
  for (int row = 0; row < n; row++) {
    double sum = 1e16;
    for (int k = 0; k < n; k++) sum += x[row * n + k];
    CHECK(z[row] == sum);
  }
}

#pragma omp declare target
// Lanes leave the loop at different times. Idle ones must neither divide by zero nor read x[-1].
static inline __attribute__((always_inline)) double wander(int i, int n, const double* from) {
  double sum = 0;
  for (int step = 0; step < i % 11 + n % 3; step++) {
    if (i > step) sum += from[i - step - 1];
    if (sum > 40) return -step;
    if (i % 4) sum += (int)(12 / (i % 4));
  }
  return sum;
}
#pragma omp end declare target

static void lanes_that_part_ways(int count) {
  long negative = 0;
  memset(z, 0, sizeof z);
#pragma omp target teams distribute parallel for reduction(+ : negative)
  for (int i = 0; i < count; i++) {
    double end = wander(i, count, x);
    if (i % 3) z[i] = end;
    negative += end < 0;
  }
  for (int i = 0; i < count; i++) {
    CHECK(z[i] == (i % 3 ? wander(i, count, x) : 0));
    negative -= wander(i, count, x) < 0;
  }
  CHECK(negative == 0);
}

static void maximum_passes_over_nan(int count) {
  double most = -1, expected = -1;
  for (int i = 0; i < count; i++) z[i] = i % 5 == 2 ? NAN : i * 37 % 1009;
  for (int i = 0; i < count; i++) expected = z[i] > expected ? z[i] : expected;
#pragma omp target teams distribute parallel for reduction(max : most)
  for (int i = 0; i < count; i++)
    if (z[i] > most) most = z[i];
  CHECK(most == expected);
}

static void schedules_meant_for_a_gpu(int count, int threads) {
  int last = -1;
  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(1000) num_threads(threads) \
    dist_schedule(static, 7) schedule(static, 1) reduction(+ : sum)
  for (int i = 0; i < count; i++) sum += i;
#pragma omp target teams distribute parallel for schedule(dynamic, 3) \
    reduction(+ : sum) if (parallel : threads > 1)
  for (long i = 0; i < count; i++) sum += i;
#pragma omp target parallel for schedule(static, 5) lastprivate(last) reduction(+ : sum) map(last)
  for (int i = 0; i < count; i++) sum += last = i;
  CHECK(sum == 3L * count * (count - 1) / 2);
  CHECK(count == 0 || last == count - 1);
}

static void one_thread_keeps_order(int count, int one) {
  double* p = z;
  const double* before = z;
  z[0] = 0;
#pragma omp target teams distribute parallel for num_teams(one) thread_limit(one) map(z)
  for (int i = 1; i < count; i++) p[i] = before[i - 1] + 1;
  for (int i = 0; i < count; i++) CHECK(z[i] == i);
#pragma omp target parallel for num_threads(one) map(z)
  for (int i = 1; i < count; i++) p[i] = before[i - 1] + 2;
  for (int i = 0; i < count; i++) CHECK(z[i] == 2 * i);
}

static void private_array_is_reused(int count) {
  double pair[2];
#pragma omp target teams distribute parallel for private(pair)
  for (int i = 0; i < count; i++) {
    pair[i & 1] = i, pair[~i & 1] = 2 * i;
    z[i] = pair[(int)x[i] & 1];
  }
  for (int i = 0; i < count; i++) CHECK(z[i] == ((((int)x[i] ^ i) & 1) ? 2 * i : i));
}

static void array_reduction_with_a_dynamic_schedule(int count) {
  int counts[4] = {0};
#pragma omp target parallel for schedule(auto) reduction(+ : counts[1 : 3])
  for (int i = 0; i < count; i++) {
    unsigned long mixed = i * 0x9e3779b97f4a7c15UL;
    z[i] += mixed >> 40;
    counts[1 + (mixed ^ mixed >> 29) % 3]++;
  }
  CHECK(counts[1] + counts[2] + counts[3] == count);
}

static void firstprivate_shows_the_threads(void) {
  int seen = 0;
#pragma omp target parallel for num_threads(4) schedule(static) firstprivate(seen)
  for (int i = 0; i < 400; i++) z[i] = seen++;
  for (int i = 0; i < 400; i++) CHECK(z[i] == i % 100);
}

// The two outputs reach a cache line's boundary together, or never.
static void streamed_outputs(long count, int shift) {
  float* out = calloc(2 * count + 64, sizeof *out);
#pragma omp target teams distribute parallel for map(out[0 : 2 * count + 64])
  for (long i = 0; i < count; i++) out[i + 3] = i & 1023, out[count + shift + i] = -(i & 511);
  for (long i = 0; i < count; i++)
    CHECK(out[i + 3] == (i & 1023) && out[count + shift + i] == -(i & 511));
  CHECK(out[2] == 0 && out[2 * count + shift] == 0);
  free(out);
}

static void reduction_larger_than_a_stack(int bins) {
  int* counts = calloc(bins, sizeof *counts);
#pragma omp target teams distribute parallel for reduction(+ : counts[0 : bins])
  for (int i = 0; i < 100000; i++) counts[i % 4 * (bins / 4)]++;
  CHECK(counts[0] == 25000 && counts[1] == 0 && counts[bins / 2] == 25000);
  free(counts);
}

static void more_iterations_than_32_bits_count(long rows) {
  long count = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : count)
  for (long j = 0; j < rows; j++)
    for (int i = 0; i < 100000; i++) count++;
  CHECK(count == rows * 100000);
}

int main(void) {
  check_offloading();
  for (int i = 0; i < MOST; i++) x[i] = i % 17, y[i] = i % 5 - 2;
  const int sizes[] = {0, 1, 2, 7, 33, 100, 211};
  for (const int* n = sizes; n != sizes + 7; n++) {
    collapse_with_steps(*n, 211 - *n);
    division_by_hand(*n * *n, *n + 1);
    division_by_hand(*n * *n, -*n - 1);
    lanes_through_inner_loop(*n);
    inner_sum_keeps_its_order(*n);
    lanes_that_part_ways(*n * *n);
    maximum_passes_over_nan(*n * *n);
    schedules_meant_for_a_gpu(*n * *n, *n + 1);
    one_thread_keeps_order(*n * *n, sizes[1]);
    array_reduction_with_a_dynamic_schedule(*n * *n);
    private_array_is_reused(*n * *n);
  }
  firstprivate_shows_the_threads();
  streamed_outputs(1 << 23, 19);
  streamed_outputs((1 << 23) + 5, 8);
  reduction_larger_than_a_stack(40);
  reduction_larger_than_a_stack(10 << 20);
  more_iterations_than_32_bits_count(50000);
}
