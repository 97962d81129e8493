// Clauses of OpenMP 6.0 that Clang 22 ignores or refuses.
// FLAGS: -fopenmp-version=60 -Wall -Wextra -Werror
#include "../check.h"

int own;
#pragma omp declare_target local(own)

static void conditional_nowait(int defer) {
  int value = 1, done = 0, early = 0;
#pragma omp target nowait(defer) map(value)
  value = 2;
  if (defer) {
#pragma omp taskwait
  }
  CHECK(value == 2);

#pragma omp target parallel num_threads(4) map(done, early)
  {
#pragma omp for nowait(defer)
    for (int i = 0; i < 4; i++) {
      for (volatile int pause = 0; pause < i * 20000; pause++) continue;
#pragma omp atomic
      done++;
    }
    if (!defer && done != 4) early = 1;
  }
  CHECK(done == 4 && !early);
}

static void data_waits_for_its_tasks(void) {
  int value = 0;
#pragma omp target nowait map(value) depend(out : value)
  value++;
#pragma omp target_data map(value) depend(inout : value)
  {
#pragma omp target nowait map(value)
    value += own = 4;
  }
  CHECK(value == 5 && own == 0);
}

static void inductions(int step) {
  int powers[8], power = 3;
  double position = 1, seen[2][3];
#pragma omp target parallel for induction(step(step), * : power) map(from : powers)
  for (int i = 0; i < 8; i++) powers[i] = power, power *= step;
  CHECK(powers[0] == 3 && powers[7] == 384 && power == 768);
#pragma omp target parallel for collapse(2) induction(step(0.5), + : position) map(from : seen)
  for (int i = 0; i < 2; i++) {
    for (int k = 0; k < 3; k++) seen[i][k] = position, position += 0.5;
  }
  CHECK(seen[1][1] == 3 && position == 4);
}

int main(void) {
  inductions(2);
  conditional_nowait(0);
  conditional_nowait(1);
  data_waits_for_its_tasks();
}
