// The bandwidth of a copy kernel that works on host memory in place, in GiB/s (the best of 5 runs),
// for each alignment of the arrays and each thread_limit. An argument gives each array's MiB.
#pragma omp requires unified_shared_memory
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 5, PAGE = 4096 };

static double bandwidth(double* to, const double* from, long length, int threads) {
  double best = 0;
  for (int run = 0; run < RUNS; run++) {
    double start = omp_get_wtime();
#pragma omp target teams distribute parallel for thread_limit(threads)
    for (long i = 0; i < length; i++) to[i] = from[i];
    double rate = 2.0 * (double)length * sizeof *to / (omp_get_wtime() - start) / (1 << 30);
    if (rate > best) best = rate;
  }
  return best;
}

int main(int argc, char** argv) {
  long bytes = (argc > 1 ? strtol(argv[1], NULL, 10) : 256) << 20,
       length = bytes / (long)sizeof(double);
  char* source = bytes > 0 ? aligned_alloc(PAGE, 2 * (bytes + PAGE)) : NULL;
  if (!source)
    return fputs("usage: alignment_sweep [MIB], for arrays that fit in memory\n", stderr), 2;
  char* target = source + bytes + PAGE;

  printf("alignment \\ thread_limit");
  for (int threads = 64; threads <= 1024; threads *= 2) printf(" %8d", threads);
  int wrong = 0;
  for (int alignment = 16; alignment <= 256; alignment *= 2) {
    // Aligned to this and to nothing larger.
    double *from = (double*)(source + alignment), *to = (double*)(target + alignment);
    for (long i = 0; i < length; i++) from[i] = (double)(i + alignment), to[i] = 0;
    printf("\n%24d", alignment);
    for (int threads = 64; threads <= 1024; threads *= 2)
      printf(" %8.1f", bandwidth(to, from, length, threads));
    for (long i = 0; i < length; i++) wrong |= to[i] != from[i];
  }
  printf("\n");
  free(source);
  return wrong;
}
