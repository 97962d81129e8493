// Throughput of six common kernels with their data resident on the device.
// Prints "name microseconds" per line (median of 9) and fails on a wrong result.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 9, N = 1 << 24, GRID = 2048, MAT = 512, BINS = 256 };

static double *a, *b, *c;
static int wrong;

static int ascending(const void* p, const void* q) {
  double d = *(const double*)p - *(const double*)q;
  return (d > 0) - (d < 0);
}

static void report(const char* name, void (*kernel)(const double*, const double*, double*)) {
  double us[RUNS];
  kernel(a, b, c);
  for (int r = 0; r < RUNS; r++) {
    double start = omp_get_wtime();
    kernel(a, b, c);
    us[r] = (omp_get_wtime() - start) * 1e6;
  }
  qsort(us, RUNS, sizeof *us, ascending);
  printf("%s %.0f\n", name, us[RUNS / 2]);
}

static void expect(const char* name, double got, double want) {
  if (fabs(got - want) <= 1e-9 * fabs(want)) return;
  fprintf(stderr, "%s: got %.12g, expected %.12g\n", name, got, want);
  wrong = 1;
}

static double result_at(long i) {
#pragma omp target update from(c[i : 1])
  return c[i];
}

static void triad(const double* x, const double* y, double* z) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) z[i] = x[i] + 0.5 * y[i];
}

static void dot(const double* x, const double* y, double* z) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++) sum += x[i] * y[i];
  expect("dot", sum, 2.0 * 127.5 * N);
}

static void stencil(const double* x, const double* y, double* z) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int j = 1; j < GRID - 1; j++)
    for (int i = 1; i < GRID - 1; i++)
      z[j * GRID + i] = 0.25 * (x[j * GRID + i - 1] + x[j * GRID + i + 1] + x[(j - 1) * GRID + i] +
                                x[(j + 1) * GRID + i]);
}

static void matmul(const double* x, const double* y, double* z) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < MAT; i++)
    for (int j = 0; j < MAT; j++) {
      double sum = 0;
      for (int k = 0; k < MAT; k++) sum += x[i * MAT + k] * y[k * MAT + j];
      z[i * MAT + j] = sum;
    }
}

static void nested_matvec(const double* x, const double* y, double* z) {
#pragma omp target teams distribute
  for (int row = 0; row < GRID; row++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int col = 0; col < GRID; col++) sum += x[row * GRID + col] * y[col];
    z[row] = sum;
  }
}

static void histogram(const double* x, const double* y, double* z) {
  long count[BINS] = {0};
#pragma omp target teams distribute parallel for reduction(+ : count[0 : BINS])
  for (int i = 0; i < N; i++) count[(int)x[i]]++;
  expect("histogram", count[7], (double)N / BINS);
}

int main(void) {
  a = malloc(N * sizeof *a), b = malloc(N * sizeof *b), c = malloc(N * sizeof *c);
  for (int i = 0; i < N; i++) a[i] = i % BINS, b[i] = 2, c[i] = -1;
#pragma omp target enter data map(to : a[0 : N], b[0 : N], c[0 : N])
  report("triad", triad);
  expect("triad", result_at(N - 1), BINS);
  report("dot", dot);
  report("stencil", stencil);
  expect("stencil", result_at(5 * GRID + 9), 9);
  report("matmul", matmul);
  expect("matmul", result_at(MAT * MAT - 1), 2 * 127.5 * MAT);
  report("nested_matvec", nested_matvec);
  expect("nested_matvec", result_at(GRID - 1), 2 * 127.5 * GRID);
  report("histogram", histogram);
  return wrong;
}
