#include <stdlib.h>
struct mesh {
  int cells;
  double* area;
};
int main(void) {
  struct mesh m = {64, calloc(64, sizeof(double))};
#pragma omp target teams loop map(tofrom : m)
  for (int i = 0; i < 64; i++) m.area[i] = 1;  // FAULT unmapped-access
  free(m.area);
}
