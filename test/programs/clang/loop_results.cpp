// `linear` and `lastprivate` give the values of the serial loops.
// FLAGS: -Wall -Wextra -Werror
#include "../check.h"

static int global_step = 3;

static void linear_steps(int step) {
  int sum = 1, seen[10];
#pragma omp target parallel for linear(sum : step) map(from : seen)
  for (int i = 0; i < 10; i++) seen[i] = sum, sum += 2;
  CHECK(sum == 21 && seen[7] == 15);
#pragma omp target simd linear(sum : global_step + 1)
  for (int i = 0; i < 10; i++) sum += 4;
  CHECK(sum == 61);
}

static void linear_pointer() {
  int values[16] = {}, *cursor = values;
#pragma omp target data map(values)
  for (int round = 0; round < 2; round++) {
#pragma omp target parallel for linear(cursor : 2)
    for (int i = 0; i < 4; i++) *cursor = 4 * round + i, cursor += 2;
  }
  CHECK(cursor == values + 16 && values[2] == 1 && values[14] == 7);
}

// Clang reads this body before it knows any name in it.
struct Filler {
  int step = 1;
  long fill(double* start, int count) {
    double* cursor = start;
    int written = 0;
#pragma omp target simd linear(cursor, written : step) map(cursor[0 : count])
    for (int i = 0; i < count; i++) *cursor++ = written++;
    return (cursor - start) * 100 + written;
  }
};

#define CHECK_NEST(directive, outer, inner)             \
  do {                                                  \
    int i = -1, k = -1, last = -1;                      \
    outer inner last = 100 * i + k;                     \
    int serial_i = i, serial_k = k, serial_last = last; \
    i = k = last = -1;                                  \
    _Pragma(directive) outer inner last = 100 * i + k;  \
    CHECK(i == serial_i && k == serial_k);              \
    CHECK(last == serial_last);                         \
  } while (0)

static void triangles(int n) {
  CHECK_NEST("omp target parallel for collapse(2) lastprivate(i, k, last)", for (i = 0; i < n; i++),
             for (k = i; k < n; k++));
  CHECK_NEST("omp target teams distribute parallel for collapse(2) lastprivate(i, k, last)",
             for (i = 0; i < n; i++), for (k = 0; k < n - 2 - i; k++));
  CHECK_NEST("omp target simd collapse(2) lastprivate(i, k, last)", for (i = n; i > 0; i -= 2),
             for (k = 1; k <= 2 * i; k += 3));
  CHECK_NEST("omp parallel for collapse(2) lastprivate(i, k, last) num_threads(7)",
             for (i = 0; i < n; i++), for (k = i; k < n; k++));
}

int main() {
  linear_steps(2);
  linear_pointer();
  double values[5];
  CHECK(Filler().fill(values, 5) == 505 && values[4] == 4);
  triangles(40);
}
