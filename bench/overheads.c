// What one directive costs. Prints "name nanoseconds" per line: the median of 9 batches.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 9, LEN = 1024, TABLE = 100000, ROW = 16 };

static double *x, *y, *z, **rows;
static long launches;
static unsigned next_row;

static int ascending(const void* a, const void* b) {
  double d = *(const double*)a - *(const double*)b;
  return (d > 0) - (d < 0);
}

static void report(const char* name, void (*step)(void), int calls, int ops_per_call) {
  double ns[BATCHES];
  step();
  for (int b = 0; b < BATCHES; b++) {
    double start = omp_get_wtime();
    for (int c = 0; c < calls; c++) step();
    ns[b] = (omp_get_wtime() - start) * 1e9 / calls / ops_per_call;
  }
  qsort(ns, BATCHES, sizeof *ns, ascending);
  printf("%s %.0f\n", name, ns[BATCHES / 2]);
}

static void serial_region(void) {
  double* p = z;
#pragma omp target
  p[0] += 1;
  launches++;
}

static void small_loop(void) {
  double *a = x, *b = y;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < LEN; i++) b[i] += a[i];
}

static void small_reduction(void) {
  double *a = x, sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < LEN; i++) sum += a[i];
  if (sum != LEN) exit(1);
}

static void map_copy_unmap(void) {
  static double buffer[LEN];
#pragma omp target enter data map(to : buffer)
#pragma omp target exit data map(from : buffer)
}

static void nowait_chain(void) {
  double* p = z;
  for (int i = 0; i < 100; i++) {
#pragma omp target nowait depend(inout : p[0])
    p[0] += 1;
  }
#pragma omp taskwait
  launches += 100;
}

static void present_in_large_table(void) {
  next_row = next_row * 1664525u + 1013904223u;
  double* row = rows[(next_row >> 8) % TABLE];
#pragma omp target data map(to : row[0 : ROW])
  {
  }
}

int main(void) {
  x = malloc(LEN * sizeof *x), y = calloc(LEN, sizeof *y), z = calloc(LEN, sizeof *z);
  for (int i = 0; i < LEN; i++) x[i] = 1;
#pragma omp target enter data map(to : x[0 : LEN], y[0 : LEN], z[0 : LEN])
  report("serial_region", serial_region, 5000, 1);
  report("small_loop", small_loop, 2000, 1);
  report("small_reduction", small_reduction, 2000, 1);
  report("map_copy_unmap", map_copy_unmap, 5000, 1);
  report("nowait_chain", nowait_chain, 10, 100);

  rows = malloc(TABLE * sizeof *rows);
  for (int r = 0; r < TABLE; r++) {
    double* row = rows[r] = calloc(ROW, sizeof *row);
#pragma omp target enter data map(to : row[0 : ROW])
  }
  report("present_in_large_table", present_in_large_table, 20000, 1);

#pragma omp target exit data map(from : y[0 : LEN], z[0 : LEN])
  return !(z[0] == launches && y[LEN - 1] == 1 + BATCHES * 2000);
}
