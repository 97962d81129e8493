// Jacobi relaxation of a square plate, with its rows shared among MPI ranks. Each rank keeps its
// rows on its own device, and swaps one row with each neighbour a step.
//
//   OMPI_CC=ferry-cc mpicc -O2 jacobi.c -o jacobi && mpirun -n 4 ./jacobi
//
// With the argument "gpu-aware" the rows go from device to device, which takes an MPI that accepts
// device pointers (any does on the cpu device). Otherwise they go through the host.
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kSize = 64, kWidth = kSize + 2, kSteps = 100 };

static int rows, above, below;

static void swap_rows(double* grid) {
  MPI_Sendrecv(grid + kWidth, kWidth, MPI_DOUBLE, above, 0, grid + (rows + 1) * kWidth, kWidth,
               MPI_DOUBLE, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(grid + rows * kWidth, kWidth, MPI_DOUBLE, below, 1, grid, kWidth, MPI_DOUBLE, above,
               1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange_halos(double* grid, bool gpu_aware) {
  if (gpu_aware) {
#pragma omp target data use_device_ptr(grid)
    swap_rows(grid);
    return;
  }
#pragma omp target update from(grid[kWidth : kWidth])
#pragma omp target update from(grid[rows * kWidth : kWidth])
  swap_rows(grid);
#pragma omp target update to(grid[0 : kWidth])
#pragma omp target update to(grid[(rows + 1) * kWidth : kWidth])
}

// Returns the largest change.
static double relax(const double* old, double* new, int count) {
  double change = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(max : change)
  for (int row = 1; row <= count; row++)
    for (int column = 1; column <= kSize; column++) {
      int i = row * kWidth + column;
      new[i] = ((old[i - kWidth] + old[i + kWidth]) + (old[i - 1] + old[i + 1])) / 4;
      change = fmax(change, fabs(new[i] - old[i]));
    }
  return change;
}

// In integers, so that the order of the sum does not matter.
static long checksum(const double* grid) {
  long sum = 0;
  for (int i = kWidth; i < (rows + 1) * kWidth; i++) sum += (long)(grid[i] * 1e9);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  bool gpu_aware = argc > 1 && strcmp(argv[1], "gpu-aware") == 0;
  int first = rank * kSize / ranks;
  rows = (rank + 1) * kSize / ranks - first;
  above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

  // The left edge gets hotter from top to bottom, and the other edges stay at zero.
  size_t cells = (size_t)(rows + 2) * kWidth;
  double *a = calloc(cells, sizeof *a), *b = calloc(cells, sizeof *b), change = 0;
  for (int row = 1; row <= rows; row++) a[row * kWidth] = b[row * kWidth] = first + row;

#pragma omp target data map(tofrom : a[0 : cells]) map(to : b[0 : cells])
  for (int step = 0; step < kSteps; step += 2) {
    exchange_halos(a, gpu_aware);
    relax(a, b, rows);
    exchange_halos(b, gpu_aware);
    change = relax(b, a, rows);
  }

  MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  long sum = checksum(a);
  if (rank == 0) printf("change %.12f checksum %ld\n", change, sum);
  free(a);
  free(b);
  MPI_Finalize();
}
