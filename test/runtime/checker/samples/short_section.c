#include <stdlib.h>
int main(void) {
  int n = 256, *v = calloc(n, sizeof *v);
#pragma omp target teams loop map(tofrom : v[0 : n - 1])
  for (int i = 0; i < n; i++) v[i] = i;  // FAULT out-of-bounds
  free(v);
}
