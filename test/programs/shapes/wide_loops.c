// Light loops that are long enough for a thread to take several iterations, and that end at each
// place in a team's share.
// DEVICES: cpu sim:h100 cuda
#include <stdio.h>
#include <stdlib.h>

enum { kShortest = (1 << 21) + 1, kRoom = kShortest + 2048, kSide = 1500 };

static void expect(const char* what, long index, double got, double wanted) {
  if (got == wanted) return;
  printf("%s[%ld] is %g, not %g\n", what, index, got, wanted);
  exit(1);
}

static float x[kRoom], y[kRoom];

static void reset(void) {
  for (int i = 0; i < kRoom; i++) x[i] = (float)(i % 1000), y[i] = -1;
}

static void copy(int n) {
  reset();
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) y[i] = x[i];
  for (int i = 0; i < kRoom; i++) expect("copy", i, y[i], i < n ? x[i] : -1);
}

// The second statement reads what the first wrote, through another pointer.
static void aliased(long n, float* a, const float* b, float* c) {
#pragma omp target teams distribute parallel for map(a[0 : kRoom], c[0 : kRoom])
  for (long i = n; i > 3; i--) {
    a[i] = 7;
    c[i] += b[i];
  }
  for (long i = 0; i < kRoom; i++)
    expect("aliased", i, c[i], (double)(i % 1000) + (i > 3 && i <= n ? 7 : 0));
}

static void stencil(int n) {
  static double in[kSide * kSide], out[kSide * kSide];
  for (int i = 0; i < n * n; i++) in[i] = i % 77;
#pragma omp target teams distribute parallel for collapse(2)
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) out[j * n + i] = in[j * n + i - 1] - in[(j + 1) * n + i];
  for (int k = 0; k < n * n; k++) {
    int inside = k % n > 0 && k % n < n - 1 && k / n > 0 && k / n < n - 1;
    expect("stencil", k, out[k], inside ? in[k - 1] - in[k + n] : 0);
  }
}

static void lastValue(int n) {
  float last = 0;
#pragma omp target teams distribute parallel for lastprivate(last) map(last)
  for (int i = 0; i < n; i++) y[i] = last = x[i];
  expect("lastprivate", n - 1, last, x[n - 1]);
}

int main(void) {
  copy(kShortest);
  copy(kShortest + 700);
  copy(kShortest + 1023);
  reset();
  aliased(kShortest + 300, y, y, x);
  stencil(kSide);
  lastValue(kShortest + 5);
  return 0;
}
