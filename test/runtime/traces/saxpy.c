#include <stdint.h>
#include <stdlib.h>

void __tgt_set_info_flag(uint32_t flags);
void ompx_dump_mapping_tables(void);

int main(int argc, char** argv) {
  int n = 10000;
  double *x = calloc(n, sizeof *x), *y = calloc(n, sizeof *y);
  // clang-format off
#pragma omp target enter data map(to : y[0:n])
  if (argc > 1) __tgt_set_info_flag(strtol(argv[1], NULL, 0));
#pragma omp target teams distribute parallel for map(to : x[0:n])
  for (int i = 0; i < n; i++) y[i] += 2 * x[i] + 1;
  if (argc > 1) __tgt_set_info_flag(0);
  if (argc > 2) ompx_dump_mapping_tables();
#pragma omp target exit data map(from : y[0:n])
  // clang-format on
  return y[n - 1] != 1;
}
