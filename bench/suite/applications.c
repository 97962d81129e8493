// The second group of suite.h. HOST_TWIN replaces each block kernel with the loops that a CPU
// programmer would write.
#include <math.h>
#include <omp.h>

#include "suite.h"

#pragma omp declare target
static double rate(double t, double p) { return pow(t, 1.5) * exp(-2 / t) + log(p + t); }

static double limited_slope(const double* u) {
  double d[4], slope = 0;
  for (int k = 0; k < 4; k++) d[k] = u[k + 1] - u[k];
  int steepest = 0;
  for (int k = 1; k < 4; k++)
    if (fabs(d[k]) > fabs(d[steepest])) steepest = k;
  for (int k = 0; k < 4; k++) slope += d[k] / (1 + fabs(d[k] - d[steepest]));
  return slope;
}
#pragma omp end declare target

void reaction_rates(int n, const double* x, const double* y, double* z) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) z[i] = rate(x[i], y[i]);
}

void structure_factor(int n, const double* x, const double* y, double* z) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    double re = 0, im = 0;
    for (int k = 0; k < kModes; k++) re += cos(x[i] * y[k]), im += sin(x[i] * y[k]);
    z[i] = re * re + im * im;
  }
}

void reconstruct(int n, const double* x, double* z) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) z[i] = limited_slope(x + i);
}

void deposit(int n, const double* x, const double* y, double* z) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    int cell = (int)(x[i] * 1000) % kCells;
#pragma omp atomic update
    z[cell] += y[i];
  }
}

#ifdef HOST_TWIN

void indexed_by_thread(int n, const double* x, const double* y, double* z) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) z[i] = x[i] * y[i];
}

void block_sums(int blocks, const double* x, double* z) {
#pragma omp parallel for
  for (int block = 0; block < blocks; block++) {
    double part[kBlock];
    for (int t = 0; t < kBlock; t++) part[t] = x[block * kBlock + t];
    for (int half = kBlock / 2; half; half /= 2)
      for (int t = 0; t < half; t++) part[t] += part[t + half];
    z[block] = part[0];
  }
}

void tiled_matmul(int n, const double* x, const double* y, double* z) {
  int tiles = n / kTile;
#pragma omp parallel for
  for (int tile = 0; tile < tiles * tiles; tile++) {
    double left[kTile][kTile], right[kTile][kTile], sum[kTile][kTile] = {{0}};
    int top = tile / tiles * kTile, edge = tile % tiles * kTile;
    for (int step = 0; step < n; step += kTile) {
      for (int r = 0; r < kTile; r++)
        for (int s = 0; s < kTile; s++)
          left[r][s] = x[(top + r) * n + step + s], right[r][s] = y[(step + r) * n + edge + s];
      for (int r = 0; r < kTile; r++)
        for (int k = 0; k < kTile; k++)
          for (int s = 0; s < kTile; s++) sum[r][s] += left[r][k] * right[k][s];
    }
    for (int r = 0; r < kTile; r++)
      for (int s = 0; s < kTile; s++) z[(top + r) * n + edge + s] = sum[r][s];
  }
}

#else

void indexed_by_thread(int n, const double* x, const double* y, double* z) {
#pragma omp target teams num_teams((n + kBlock - 1) / kBlock) thread_limit(kBlock)
#pragma omp parallel num_threads(kBlock)
  {
    int i = omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num();
    if (i < n) z[i] = x[i] * y[i];
  }
}

void block_sums(int blocks, const double* x, double* z) {
#pragma omp target teams num_teams(blocks) thread_limit(kBlock)
  {
    double part[kBlock];
#pragma omp parallel num_threads(kBlock)
    {
      int t = omp_get_thread_num(), block = omp_get_team_num();
      part[t] = x[block * kBlock + t];
      for (int half = kBlock / 2; half; half /= 2) {
#pragma omp barrier
        if (t < half) part[t] += part[t + half];
      }
      if (t == 0) z[block] = part[0];
    }
  }
}

void tiled_matmul(int n, const double* x, const double* y, double* z) {
  int tiles = n / kTile;
#pragma omp target teams num_teams(tiles* tiles) thread_limit(kBlock)
  {
    double left[kTile][kTile], right[kTile][kTile];
#pragma omp parallel num_threads(kBlock)
    {
      int r = omp_get_thread_num() / kTile, s = omp_get_thread_num() % kTile;
      int row = omp_get_team_num() / tiles * kTile + r;
      int column = omp_get_team_num() % tiles * kTile + s;
      double sum = 0;
      for (int step = 0; step < n; step += kTile) {
        left[r][s] = x[row * n + step + s], right[r][s] = y[(step + r) * n + column];
#pragma omp barrier
        for (int k = 0; k < kTile; k++) sum += left[r][k] * right[k][s];
#pragma omp barrier
      }
      z[row * n + column] = sum;
    }
  }
}

#endif
