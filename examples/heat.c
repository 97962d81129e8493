// Heat spreads through a plate for 200 steps: first on one host core, then on the device.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1024, STEPS = 200 };

static void step(const double* old, double* next, int offload) {
#pragma omp target teams distribute parallel for collapse(2) if (offload)
  for (int j = 1; j < N - 1; j++)
    for (int i = 1; i < N - 1; i++)
      next[j * N + i] = 0.25 * (old[j * N + i - 1] + old[j * N + i + 1] + old[(j - 1) * N + i] +
                                old[(j + 1) * N + i]);
}

static double simulate(const char* where, int offload) {
  double *a = calloc(N * N, sizeof *a), *b = calloc(N * N, sizeof *b), heat = 0;
  for (int i = 0; i < N; i++) a[i] = b[i] = 100;  // one edge is kept hot

  double start = omp_get_wtime();
#pragma omp target data map(tofrom : a[0 : N * N]) map(to : b[0 : N * N]) if (offload)
  for (int s = 0; s < STEPS; s += 2) {
    step(a, b, offload);
    step(b, a, offload);
  }
  double seconds = omp_get_wtime() - start;

  for (int i = 0; i < N * N; i++) heat += a[i];
  printf("%-7s %8.1f ms, total heat %.6f\n", where, seconds * 1e3, heat);
  free(a);
  free(b);
  return heat;
}

int main(void) {
  double on_host = simulate("host", 0), on_device = simulate("device", 1);
  return on_device < on_host * (1 - 1e-12) || on_device > on_host * (1 + 1e-12);
}
