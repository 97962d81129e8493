// Loops with private arrays, calls, atomics and math give their serial result on vector lanes.
// ARCHS: cpu
// DEVICES: cpu
#include <math.h>

#include "../check.h"

enum { N = 1003 };
static double x[N + 8], got[N], want[N];

static void compare(void) {
  for (int i = 0; i < N; i++) CHECK(fabs(got[i] - want[i]) <= 1e-12 * fabs(want[i]));
}

// Runs the statements for each i on the device, and then on the host.
#define EACH(clauses, ...)                                                              \
  do {                                                                                  \
    double* out = got;                                                                  \
    PRAGMA(omp target teams distribute parallel for map(to : x) map(out[ : N]) clauses) \
    for (int i = 0; i < N; i++) {                                                       \
      __VA_ARGS__                                                                       \
    }                                                                                   \
    out = want;                                                                         \
    for (int i = 0; i < N; i++) {                                                       \
      __VA_ARGS__                                                                       \
    }                                                                                   \
    compare();                                                                          \
  } while (0)
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

__attribute__((noinline)) static double record(double* place, double value, _Bool negate) {
  *place = negate ? -value : value;
  return value + 1;
}

__attribute__((noinline)) static _Bool is_large(double value) { return value > 2; }

static void an_array_with_a_subscript_for_each_lane(void) {
  EACH(, {
    double d[6];
    int largest = 0;
    for (int k = 0; k < 6; k++) d[k] = x[i + k] / (1 + x[i + k + 1]);
    for (int k = 1; k < 6; k++) largest = d[k] > d[largest] ? k : largest;
    d[largest] /= 2;
    out[i] = d[0] / d[largest] + d[5];
  });
}

static void a_long_array_with_a_subscript_for_each_lane(int n) {
  EACH(, {
    float terms[40];
    for (int k = 0; k < n; k++) terms[k] = k / x[i + k % 8];
    terms[i % n] += 1;
    out[i] = terms[i * 7 % n] + (double)terms[n - 1];
  });
}

static void an_array_that_only_some_lanes_write(int n) {
  EACH(, {
    double sums[8] = {0};
    for (int k = 0; k < n; k++)
      if (x[i + k] > 2) sums[k] = exp(-x[i + k]);
    out[i] = 0;
    for (int k = 0; k < n; k++) out[i] += sums[k] / (k + 1);
  });
}

static void an_array_in_a_private_clause(int n) {
  double powers[8];
  EACH(private(powers), {
    powers[0] = x[i];
    for (int k = 1; k < n; k++) powers[k] = powers[k - 1] / x[i + k];
    out[i] = sin(powers[n - 1]) / powers[n / 2];
  });
}

// Here an iteration does use what an earlier one left, and so no lane may have its own copy.
static void an_array_that_remembers(int n) {
  double table[8];
  int known = -1;
  EACH(private(table) firstprivate(known), {
    if (known != i / 100)
      for (int k = 0; k < n; k++) table[k] = log(2 + i - i % 100 + k);
    known = i / 100;
    out[i] = exp(x[i] / table[i % n]);
  });
}

// The outer loop's lanes get their own tile, which the threads of the inner loops must still share.
static void an_array_that_inner_loops_share(int n) {
  double tile[24];
#pragma omp target teams distribute private(tile) map(to : x) map(got)
  for (int i = 0; i < N; i++) {
#pragma omp parallel for
    for (int k = 0; k < n; k++) tile[k] = exp(-x[i] * k);
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int k = 0; k < n; k++) sum += tile[n - 1 - k] / (k + 1);
    got[i] = sum;
  }
  for (int i = 0; i < N; i++) {
    want[i] = 0;
    for (int k = 0; k < n; k++) want[i] += exp(-x[i] * (n - 1 - k)) / (k + 1);
  }
  compare();
}

static void a_call_in_some_lanes(void) {
  EACH(, {
    double value = exp(-x[i]) / log(2 + x[i + 1]);
    out[i] = 0;
    if (i % 3 != 0) value = record(&out[i], value, i % 5 == 0);
    out[i] += cos(value) + tan(value / 4) + is_large(x[i + 2]);
  });
}

static void atomics_that_meet(void) {
  int counts[5] = {0}, total = 0;
#pragma omp target teams distribute parallel for map(to : x) map(counts, total)
  for (int i = 0; i < N; i++) {
    int bin = 4 * exp(-x[i]) + sin(x[i]) * sin(x[i]);
#pragma omp atomic
    counts[bin]++;
    if (bin > 0) {
#pragma omp atomic
      total += 2;
    }
  }
  for (int i = 0; i < N; i++) {
    int bin = 4 * exp(-x[i]) + sin(x[i]) * sin(x[i]);
    counts[bin]--, total -= 2 * (bin > 0);
  }
  for (int bin = 0; bin < 5; bin++) CHECK(counts[bin] == 0);
  CHECK(total == 0);
}

// Added in order, each term is too small to count. With a shift, a term feeds a later one.
static void a_sum_along_each_row(int length, int shift) {
  enum { ROWS = 10 };
  double sums[2][ROWS];
  for (int on_device = 0; on_device < 2; on_device++) {
    double *rows = on_device ? got : want, *sum = sums[on_device];
    for (int i = 0; i < N; i++) rows[i] = x[i];
#pragma omp target teams distribute parallel for map(rows[ : N], \
                                                         sum[ : ROWS]) if (target : on_device)
    for (int row = 0; row < ROWS; row++) {
      double *from = rows + row * 100, *to = from + shift, total = 0x1p53;
      for (int k = 0; k < length; k++) total += to[k] = exp(-from[k]);
      sum[row] = total;
    }
  }
  compare();
  for (int row = 0; row < ROWS; row++) CHECK(sums[0][row] == 0x1p53 && sums[1][row] == 0x1p53);
}

int main(void) {
  for (int i = 0; i < N + 8; i++) x[i] = 0.25 + i * 37 % 401 / 100.0;
  an_array_with_a_subscript_for_each_lane();
  a_long_array_with_a_subscript_for_each_lane(33);
  an_array_that_only_some_lanes_write(7);
  an_array_in_a_private_clause(6);
  an_array_that_remembers(5);
  an_array_that_inner_loops_share(21);
  a_call_in_some_lanes();
  atomics_that_meet();
  for (int shift = 0; shift < 4; shift += 3) a_sum_along_each_row(90, shift);
}
