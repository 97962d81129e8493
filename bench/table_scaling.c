// How the mapping table scales. For each size, prints the nanoseconds that a `target data` on a
// random present row takes (the median of 9 batches) and the resident bytes that an entry costs.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BATCHES = 9, CALLS = 200000, ROW = 16, MOST_ROWS = 1000000 };

static int ascending(const void* a, const void* b) {
  double d = *(const double*)a - *(const double*)b;
  return (d > 0) - (d < 0);
}

static double resident_bytes(void) {
  char line[128] = "", *resident = NULL;
  FILE* statm = fopen("/proc/self/statm", "r");
  if (!statm || !fgets(line, sizeof line, statm)) exit(1);
  fclose(statm);
  strtol(line, &resident, 10);
  return strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE);
}

static double lookup_nanoseconds(double* values, size_t rows) {
  double ns[BATCHES];
  unsigned next = 1;
  for (int b = 0; b < BATCHES; b++) {
    double start = omp_get_wtime();
    for (int c = 0; c < CALLS; c++) {
      next = next * 1664525u + 1013904223u;
      double* row = values + (next >> 8) % rows * ROW;
#pragma omp target data map(to : row[0 : ROW])
      {
      }
    }
    ns[b] = (omp_get_wtime() - start) * 1e9 / CALLS;
  }
  qsort(ns, BATCHES, sizeof *ns, ascending);
  return ns[BATCHES / 2];
}

// Neither the rows nor their copies are ever touched, so only the table takes memory.
int main(void) {
  double* values = malloc((size_t)MOST_ROWS * ROW * sizeof *values);
#pragma omp target
  {
  }
  double before = resident_bytes();
  size_t mapped = 0;
  for (size_t rows = MOST_ROWS / 10; rows <= MOST_ROWS; rows *= 10) {
    for (; mapped < rows; mapped++) {
      double* row = values + mapped * ROW;
#pragma omp target enter data map(alloc : row[0 : ROW])
    }
    printf("%zu mappings: %.0f ns, %.0f bytes each\n", rows, lookup_nanoseconds(values, rows),
           (resident_bytes() - before) / (double)rows);
  }
  free(values);
}
