// Array reductions in constructs other than the combined loop, at sizes for each place that a GPU
// may keep them.
// FLAGS: -O2
// SEEDS: 2
#include <cstdio>
#include <cstdlib>

namespace {

constexpr int kRows = 5, kColumns = 600;

template <typename T, int size>
void expectAll(const char* what, const T (&array)[size], double wanted) {
  for (int k = 0; k < size; k++) {
    if (array[k] == wanted) continue;
    std::printf("%s: [%d] of %d is %g, not %g\n", what, k, size, double(array[k]), wanted);
    std::exit(1);
  }
}

template <typename T, int size>
void scheduled() {
  T a[size] = {};
#pragma omp target teams distribute parallel for reduction(+ : a) dist_schedule(static, 200) \
    schedule(static, 3) num_teams(2)
  for (int i = 0; i < kRows * kColumns; i++) a[i % size] += 2;
  expectAll("scheduled", a, 2.0 * kRows * kColumns / size);
}

template <typename T, int size>
void nested() {
  T a[size] = {}, b[size] = {}, scalar = 0;
#pragma omp target teams distribute reduction(+ : a, scalar, b) num_teams(2) thread_limit(70)
  for (int row = 0; row < kRows; row++) {
    for (int k = 0; k < size; k++) b[k] += 3;
#pragma omp parallel for reduction(+ : a, scalar, b)
    for (int i = 0; i < kColumns; i++) {
      a[i % size] += row;
      b[i % size] -= 1;
      scalar += 1;
    }
  }
  expectAll("a scalar beside them", {scalar}, kRows * kColumns);
  expectAll("nested", a, 10.0 * kColumns / size);
  expectAll("nested, with sequential updates", b, 3.0 * kRows - 1.0 * kRows * kColumns / size);
}

template <typename T, int size>
void oneTeam() {
  T a[size] = {};
#pragma omp target parallel for reduction(+ : a) thread_limit(70)
  for (int i = 0; i < kColumns; i++) a[i % size]++;
#pragma omp target parallel reduction(+ : a) num_threads(2)
  for (int k = 0; k < size; k++) a[k] += 5;
  expectAll("one team", a, 10.0 + 1.0 * kColumns / size);
}

template <typename T, int size>
void inEachRow() {
  T totals[kRows];
#pragma omp target teams distribute num_teams(2) map(from : totals)
  for (int row = 0; row < kRows; row++) {
    T part[size];
    for (T& element : part) element = 1;
#pragma omp parallel for reduction(+ : part)
    for (int i = 0; i < kColumns; i++) part[(i + row) % size] += 2;
    totals[row] = 0;
    for (T element : part) totals[row] += element;
  }
  expectAll("in each row", totals, 2.0 * kColumns + size);
}

template <typename T, int size>
void allShapes() {
  scheduled<T, size>();
  nested<T, size>();
  oneTeam<T, size>();
  inEachRow<T, size>();
}

}  // namespace

int main() {
  allShapes<double, 6>();
  allShapes<float, 100>();
  allShapes<double, 600>();
  allShapes<long, 100>();
}
