// Seventeen kernels with one interface, implemented in OpenMP C (openmp.c), OpenMP Fortran
// (openmp.f90) and by hand for GPUs (twins.h). main.cpp times whichever it is linked with. Arrays
// are resident on the device, and each call returns when its result is complete.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "constants.h"

#ifdef __cplusplus
extern "C" {
#endif

void triad(int n, const double* x, const double* y, double* z);
double dot(int n, const double* x, const double* y);
// The average of four neighbours, inside an n by n grid.
void stencil(int n, const double* x, double* z);
void matmul(int n, const double* x, const double* y, double* z);
// A dense matrix by a vector: a team a row, its threads sharing the columns.
void nested_matvec(int n, const double* x, const double* y, double* z);
// Adds to kBins counters on the host.
void histogram(int n, const double* x, int64_t* counts);
void daxpy(int n, double a, const double* x, double* y);
// Compressed sparse rows, numbered from 0.
void spmv(int rows, int entries, const int* starts, const int* columns, const double* values,
          const double* x, double* y);
// One D2Q9 stream-and-collide step on a periodic n by n grid, stored a direction at a time.
void lattice_boltzmann(int n, double omega, const double* from, double* to);
// Gaussian pairs by the polar method. Sets the sums of both coordinates and the pairs accepted.
void monte_carlo(int batches, double* sums);

// The others are as applications write them: with math calls, a private array, atomics, and
// CUDA-style blocks.
void reaction_rates(int n, const double* x, const double* y, double* z);
// For each x, a sum over the first kModes of y.
void structure_factor(int n, const double* x, const double* y, double* z);
// A limited slope from each five neighbours; x has n + 4 elements.
void reconstruct(int n, const double* x, double* z);
// Adds each y to the one of kCells elements that its x picks.
void deposit(int n, const double* x, const double* y, double* z);
void indexed_by_thread(int n, const double* x, const double* y, double* z);
// One sum for each kBlock elements.
void block_sums(int blocks, const double* x, double* z);
// For an n that kTile divides.
void tiled_matmul(int n, const double* x, const double* y, double* z);

// Copies an array to the device, and returns the pointer that the kernels take for it.
void* make_resident(void* host, size_t bytes);
void copy_back(void* host, const void* resident, size_t bytes);
void release_resident(void* resident, size_t bytes);

#ifdef __cplusplus
}
#endif
