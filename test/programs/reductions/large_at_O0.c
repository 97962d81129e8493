// Unoptimised, the copies of this array are more than the stack of an AMD GPU's thread holds.
// FLAGS: -O0 -g
#include "../check.h"

enum { kSize = 3200 };

int main(void) {
  static double sums[kSize];
#pragma omp target teams distribute parallel for reduction(+ : sums) thread_limit(8)
  for (int i = 0; i < 20; i++) sums[i % 2 * (kSize - 1)] += i;
  CHECK(sums[0] == 90 && sums[1] == 0 && sums[kSize - 1] == 100);
}
