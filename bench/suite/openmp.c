#include <math.h>

#include "suite.h"

void triad(int n, const double* x, const double* y, double* z) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) z[i] = x[i] + 0.5 * y[i];
}

double dot(int n, const double* x, const double* y) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

void stencil(int n, const double* x, double* z) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      z[j * n + i] =
          0.25 * (x[j * n + i - 1] + x[j * n + i + 1] + x[(j - 1) * n + i] + x[(j + 1) * n + i]);
}

void matmul(int n, const double* x, const double* y, double* z) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += x[i * n + k] * y[k * n + j];
      z[i * n + j] = sum;
    }
}

void nested_matvec(int n, const double* x, const double* y, double* z) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int column = 0; column < n; column++) sum += x[row * n + column] * y[column];
    z[row] = sum;
  }
}

void histogram(int n, const double* x, int64_t* counts) {
#pragma omp target teams distribute parallel for reduction(+ : counts[0 : kBins])
  for (int i = 0; i < n; i++) counts[(int)x[i]]++;
}

void daxpy(int n, double a, const double* x, double* y) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

void spmv(int rows, int entries, const int* starts, const int* columns, const double* values,
          const double* x, double* y) {
#pragma omp target teams distribute parallel for map(to : columns[0 : entries], values[0 : entries])
  for (int row = 0; row < rows; row++) {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

// Relaxes f towards the equilibrium of a direction along which the velocity is `along`.
static inline double relax(double f, double omega, double weight, double along, double base) {
  return f + omega * (weight * (base + along * (3 + 4.5 * along)) - f);
}

void lattice_boltzmann(int n, double omega, const double* from, double* to) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      int cells = n * n, row = j * n, cell = row + i;
      int west = i == 0 ? n - 1 : i - 1, east = i == n - 1 ? 0 : i + 1;
      int south = (j == 0 ? n - 1 : j - 1) * n, north = (j == n - 1 ? 0 : j + 1) * n;
      double f0 = from[cell], f1 = from[cells + row + west], f2 = from[2 * cells + south + i];
      double f3 = from[3 * cells + row + east], f4 = from[4 * cells + north + i];
      double f5 = from[5 * cells + south + west], f6 = from[6 * cells + south + east];
      double f7 = from[7 * cells + north + east], f8 = from[8 * cells + north + west];
      double density = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8, inverse = 1 / density;
      double u = (f1 + f5 + f8 - f3 - f6 - f7) * inverse;
      double v = (f2 + f5 + f6 - f4 - f7 - f8) * inverse;
      double base = 1 - 1.5 * (u * u + v * v);
      double axis = density * (1.0 / 9), diagonal = density * (1.0 / 36);
      to[cell] = relax(f0, omega, 4 * axis, 0, base);
      to[cells + cell] = relax(f1, omega, axis, u, base);
      to[2 * cells + cell] = relax(f2, omega, axis, v, base);
      to[3 * cells + cell] = relax(f3, omega, axis, -u, base);
      to[4 * cells + cell] = relax(f4, omega, axis, -v, base);
      to[5 * cells + cell] = relax(f5, omega, diagonal, u + v, base);
      to[6 * cells + cell] = relax(f6, omega, diagonal, v - u, base);
      to[7 * cells + cell] = relax(f7, omega, diagonal, -u - v, base);
      to[8 * cells + cell] = relax(f8, omega, diagonal, u - v, base);
    }
}

void monte_carlo(int batches, double* sums) {
  double sum_x = 0, sum_y = 0, accepted = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum_x, sum_y, accepted)
  for (int batch = 0; batch < batches; batch++) {
    // Skips to this batch's place in the one sequence.
    uint32_t state = kSeed, power = kMultiplier;
    for (int skip = batch * 2 * kPairsPerBatch; skip > 0; skip >>= 1) {
      if (skip & 1) state = state * power & kMask;
      power = power * power & kMask;
    }
    for (int pair = 0; pair < kPairsPerBatch; pair++) {
      state = state * kMultiplier & kMask;
      double x = state * 0x1p-30 - 1;
      state = state * kMultiplier & kMask;
      double y = state * 0x1p-30 - 1, square = x * x + y * y;
      if (square > 1) continue;
      double scale = sqrt(-2 * log(square) / square);
      sum_x += x * scale, sum_y += y * scale, accepted += 1;
    }
  }
  sums[0] = sum_x, sums[1] = sum_y, sums[2] = accepted;
}
