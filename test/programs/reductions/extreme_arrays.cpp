// The min and max of arrays, in each way of writing the update and each place that a GPU keeps
// them. FLAGS: -O2 SEEDS: 2
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <vector>

namespace {

constexpr int kIterations = 3000;

template <typename T>
void expect(const char* what, int index, T got, T wanted) {
  if (got == wanted) return;
  std::printf("%s: [%d] is %Lg, not %Lg\n", what, index, static_cast<long double>(got),
              static_cast<long double>(wanted));
  std::exit(1);
}

// Both signs, and both halves of a 64-bit number.
template <typename T>
T sample(int i) {
  long long number = i * 7919 % 1001 - 500;
  return static_cast<T>(sizeof(T) == 8 ? number * 3000000001LL : number);
}

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): a reduction's operator cannot take them
#define CHECK(name, T, size, op, update)                                                     \
  void name() {                                                                              \
    std::vector<T> got(size), wanted(size);                                                  \
    for (int k = 0; k < (size); k++) got[k] = wanted[k] = sample<T>(3 * k);                  \
    auto* a = got.data();                                                                    \
    PRAGMA(omp target teams distribute parallel for reduction(op : a[0 : size]) num_teams(3) \
           thread_limit(70))                                                                 \
    for (int i = 0; i < kIterations; i++) {                                                  \
      auto x = sample<T>(i);                                                                 \
      int k = i % (size);                                                                    \
      update;                                                                                \
    }                                                                                        \
    a = wanted.data();                                                                       \
    for (int i = 0; i < kIterations; i++) {                                                  \
      auto x = sample<T>(i);                                                                 \
      int k = i % (size);                                                                    \
      update;                                                                                \
    }                                                                                        \
    for (int k = 0; k < (size); k++) expect(#name, k, got[k], wanted[k]);                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

CHECK(conditional, double, 100, max, if (x > a[k]) a[k] = x)
CHECK(conditionalReversed, float, 7, min, if (a[k] >= x) a[k] = x)
CHECK(negated, long, 100, min, if (!(a[k] < x)) a[k] = x)
CHECK(ternary, int, 100, max, a[k] = a[k] > x ? a[k] : x)
CHECK(library, unsigned, 100, min, a[k] = std::min(a[k], x))
CHECK(twoCandidates, unsigned long, 100, max, a[k] = std::max(x / 2, std::max(a[k], x)))
CHECK(noTable, double, 2500, min, a[k] = std::fmin(a[k], x))
CHECK(noTableOfIntegers, int, 4100, max, a[k] = std::max(a[k], x))
CHECK(sameElements, float, 40, max,
      for (k = 0; k < 40; k++) a[k] = std::fmax(a[k], x - static_cast<float>(k)))

// The loop acts on what it finds in the array, so each thread needs its own.
void readsItsCopy() {
  int a[50] = {}, records = 0;
#pragma omp target teams distribute parallel for reduction(max : a) reduction(+ : records)
  for (int i = 0; i < 50; i++)
    if (i + 1 > a[i]) {
      a[i] = i + 1;
      records++;
    }
  expect("records", 0, records, 50);
  for (int k = 0; k < 50; k++) expect("reads its copy", k, a[k], k + 1);
}

template <int size>
void specialValues() {
  using Limits = std::numeric_limits<double>;
  static double a[size];
  const double kCandidates[] = {Limits::quiet_NaN(), Limits::infinity(), -Limits::denorm_min(),
                                -Limits::infinity()};
  std::fill_n(a, size, -Limits::infinity());
  a[0] = -3;
#pragma omp target teams distribute parallel for reduction(max : a) num_teams(2) thread_limit(40)
  for (int i = 0; i < 400; i++)
    if (kCandidates[i % 4] > a[i % 4]) a[i % 4] = kCandidates[i % 4];
  const double kWanted[] = {-3, Limits::infinity(), -Limits::denorm_min()};
  // Clang starts each copy from the lowest finite number.
  for (int k = 0; k < size; k++) expect("special", k, a[k], k < 3 ? kWanted[k] : Limits::lowest());
}

template <int size>
void inEachRow() {
  constexpr int kRows = 5;
  float sums[kRows], overall[size] = {};
#pragma omp target teams distribute num_teams(2) map(from : sums) reduction(max : overall)
  for (int row = 0; row < kRows; row++) {
    float least[size];
    for (float& element : least) element = 5;
#pragma omp parallel for reduction(min : least) reduction(max : overall)
    for (int i = 0; i < 3 * size; i++) {
      auto x = static_cast<float>(i < size ? 9 : row + 3);
      least[i % size] = std::min(least[i % size], x);
      overall[i % size] = std::max(overall[i % size], static_cast<float>(row * (i % size)));
    }
    sums[row] = 0;
    for (float element : least) sums[row] += element;
  }
  for (int row = 0; row < kRows; row++)
    expect("in each row", row, sums[row], static_cast<float>(std::min(row + 3, 5) * size));
  for (int k = 0; k < size; k++) expect("overall", k, overall[k], static_cast<float>(4 * k));
}

}  // namespace

int main() {
  conditional();
  conditionalReversed();
  negated();
  ternary();
  library();
  twoCandidates();
  noTable();
  noTableOfIntegers();
  sameElements();
  readsItsCopy();
  specialValues<20>();
  specialValues<2500>();
  inEachRow<30>();
  inEachRow<4200>();
}
