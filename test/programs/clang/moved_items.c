// Iterators, strides, static variables and other lvalues in the clauses that move data.
// FLAGS: -Wall -Wextra -Werror
#include "../check.h"

#pragma omp begin declare target
static int table[6];
__attribute__((visibility("hidden"))) struct {
  int a, b;
} hidden;
#pragma omp end declare target

static void local_symbols(void) {
  int sum = 0;
  table[2] = 5, table[3] = 7, hidden.b = 20;
#pragma omp target update to(table[2 : 1], hidden)
#pragma omp target map(sum)
  sum = table[2] + table[3] + hidden.b, hidden.a = 9;
#pragma omp target update from(hidden.a)
  CHECK(sum == 25 && hidden.a == 9);
}

static void rows(int count) {
  int** row = malloc(count * sizeof *row);
  for (int i = 0; i < count; i++) row[i] = calloc(i + 1, sizeof(int));
#pragma omp target map(iterator(i = 0 : count), tofrom : row[i][0 : i + 1]) map(to : row[0 : count])
  for (int i = 0; i < count; i++) row[i][i] = i + 1;
  CHECK(row[0][0] == 1 && row[count - 1][count - 1] == count);

#pragma omp target enter data map(iterator(i = 0 : count), to : row[i][0 : i + 1]) \
    map(to : row[0 : count])
#pragma omp target
  for (int i = 0; i < count; i++) row[i][0] = 50;
#pragma omp target update from(iterator(long i = count - 1 : -1 : -2) : row[i][0])
  CHECK(row[count - 1][0] == 50 && row[count - 2][0] == 0 && row[count - 3][0] == 50);
#pragma omp target exit data map(iterator(i = 0 : count), from : row[i][0 : i + 1]) \
    map(release : row[0 : count])
  CHECK(row[count - 2][0] == 50 && !omp_target_is_present(row[1], 0));
}

typedef struct {
  size_t length;
  double* data;
} Vector;
#pragma omp declare mapper(Vector v) map(v) map(iterator(i = 0 : v.length), tofrom : v.data[i])

static void neighbours(void) {
  double data[4] = {0};
  Vector vector = {4, data};
#pragma omp target
  vector.data[3] = 8;
  CHECK(data[3] == 8);
}

static void strides(int step) {
  struct {
    int before, cells[3][8];
  } grid = {0};
#pragma omp target data map(to : grid)
  {
#pragma omp target
    for (int i = 0; i < 24; i++) grid.cells[i / 8][i % 8] = 1;
#pragma omp target update from(grid.cells[1][1 : 3 : step], grid.cells[2][4 : : 2])
  }
  int sum = 0;
  for (int i = 0; i < 24; i++) sum += grid.cells[i / 8][i % 8];
  CHECK(sum == 5 && grid.cells[1][7] == 1 && grid.cells[2][6] == 1);
}

static int* data_of(int* array) { return array; }

static void lvalues(int first) {
  int array[3] = {0}, other[3];
#pragma omp target enter data map(to : (first ? other : array)[0 : 3], data_of(array)[1 : 2])
  CHECK(omp_target_is_present(other, 0));
  CHECK(omp_target_is_present(array + 2, 0) && !omp_target_is_present(array, 0));
}

int main(void) {
  local_symbols();
  rows(5);
  neighbours();
  strides(3);
  lvalues(1);
}
