// Floating-point arrays in each of the places where a GPU sums them. The addends are chosen so that
// every order gives the same result.
// FLAGS: -O2
// SEEDS: 3
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { kIterations = 6000 };

static void expect(const char* what, int index, double got, double wanted) {
  if (got == wanted || (isnan(got) && isnan(wanted))) return;
  printf("%s[%d] is %a, not %a\n", what, index, got, wanted);
  exit(1);
}

// Signs, and digits in several bins.
static double addend(int i) { return (i % 3 ? 1 : -1) * (i % 101 + 0.25) * (1 << i % 7); }

// Twice, since the second launch relies on what the first left behind.
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define CHECK(name, Real, size, update, ...)                                        \
  static void name(void) {                                                          \
    static Real a[size], wanted[size];                                              \
    for (int k = 0; k < (size); k++) a[k] = wanted[k] = (Real)(k % 5);              \
    for (int round = 0; round < 2; round++) {                                       \
      PRAGMA(omp target teams distribute parallel for reduction(+ : a) __VA_ARGS__) \
      for (int i = 0; i < kIterations; i++) {                                       \
        update(a, size);                                                            \
      }                                                                             \
      for (int i = 0; i < kIterations; i++) {                                       \
        update(wanted, size);                                                       \
      }                                                                             \
    }                                                                               \
    for (int k = 0; k < (size); k++) {                                              \
      expect(#name, k, creal(a[k]), creal(wanted[k]));                              \
      expect(#name, k, cimag(a[k]), cimag(wanted[k]));                              \
    }                                                                               \
  }

#define SCATTER(a, size) ((a)[i * 7919 % (size)] += addend(i))
#define SWEEP(a, size) \
  for (int k = 0; k < (size); k++) ((a)[k] -= 0.5 * ((i + k) % 9))
#define TWO_TERMS(a, size)                       \
  (a)[i % (size)] = 2 + (a)[i % (size)] - i % 4; \
  if (i % 2) (a)[i / 2 % (size)]++
#define TURN(a, size) ((a)[i % (size)] += addend(i) + (i % 5) * I)

CHECK(inRegisters, double, 20, SWEEP)
CHECK(onTheStack, float, 150, SWEEP, num_teams(3) thread_limit(70))
CHECK(inColumns, double, 11, SCATTER)
CHECK(inNarrowColumns, float, 100, TWO_TERMS, thread_limit(33))
CHECK(inATable, double, 100, SCATTER, num_teams(5))
CHECK(inOneCopy, float, 500, TWO_TERMS, thread_limit(70))
CHECK(inTheTotals, double, 9001, SCATTER)
CHECK(complexNumbers, double complex, 40, TURN)

// Together they would not fit in shared memory.
static void severalArrays(void) {
  static double a[512], b[512], c[512];
  static int counts[4096];
  double scalar = 0;
#pragma omp target teams distribute parallel for reduction(+ : a, b, scalar, c, counts)
  for (int i = 0; i < 4096; i++) {
    a[i % 512] += 1;
    b[i / 8] += 2;
    c[511 - i % 512] += 3;
    counts[i] += i;
    scalar += 1;
  }
  for (int k = 0; k < 512; k++) expect("several", k, a[k] + 10 * b[k] + 100 * c[k], 2568);
  for (int k = 0; k < 4096; k++) expect("counts", k, counts[k], k);
  expect("scalar", 0, scalar, 4096);
}

static void extremes(void) {
  static const struct {
    double first, second, sum;
  } kCases[] = {
      {DBL_MAX, 0, DBL_MAX},
      {DBL_MAX, DBL_MAX, INFINITY},
      {-DBL_MAX, DBL_MAX / 2, -DBL_MAX / 2},
      {DBL_TRUE_MIN, DBL_TRUE_MIN, 2 * DBL_TRUE_MIN},
      {DBL_MIN, -DBL_TRUE_MIN, DBL_MIN - DBL_TRUE_MIN},
      {1, DBL_EPSILON, 1 + DBL_EPSILON},
      {1, -DBL_EPSILON / 2, 1 - DBL_EPSILON / 2},
      {1e300, 1e-300, 1e300},
      {0.1, -0.1, 0},
      {INFINITY, -5, INFINITY},
      {-INFINITY, -INFINITY, -INFINITY},
      {INFINITY, -INFINITY, NAN},
      {NAN, 1, NAN},
  };
  enum { kCount = sizeof kCases / sizeof *kCases, kSize = 2100 };
  static double sums[kSize], addends[2 * kSize];
  // The rest have one number, with every bit of its mantissa set, at each exponent.
  for (int k = 0; k < kSize; k++) {
    addends[k] = k < kCount ? kCases[k].first : ldexp(DBL_EPSILON - 2, k - 1076);
    addends[kSize + k] = k < kCount ? kCases[k].second : 0;
  }
#pragma omp target teams distribute parallel for reduction(+ : sums)
  for (int i = 0; i < 2 * kSize; i++) sums[i % kSize] += addends[i];
  for (int k = 0; k < kSize; k++)
    expect("extremes", k, sums[k], k < kCount ? kCases[k].sum : addends[k]);
}

int main(void) {
  inRegisters();
  onTheStack();
  inColumns();
  inNarrowColumns();
  inATable();
  inOneCopy();
  inTheTotals();
  complexNumbers();
  severalArrays();
  extremes();
  return 0;
}
