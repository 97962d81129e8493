// Structured bindings, <random>, and a function's static variables.
// FLAGS: -O0
// FLAGS: -O2
// PRINTS: second ends, first ends
#include <random>
#include <utility>

#include "../check.h"

struct Grid {
  int cells(std::pair<int, int> shape) {
    auto [rows, columns] = shape;
    int count = 0;
#pragma omp target teams distribute parallel for reduction(+ : count) firstprivate(columns)
    for (int i = 0; i < rows; i++) count += columns;
    return count;
  }
};

static void bindings() {
  struct {
    int* data;
    int size;
  } parts[2] = {{new int[3], 3}, {new int[5], 5}};
  for (auto& [data, size] : parts) {
#pragma omp target map(from : data[0 : size])
#pragma omp teams distribute
    for (int i = 0; i < size; i++) data[i] = size;
  }
  int sum = 0;
#pragma omp target map(sum)
  {
    auto [size, step] = std::pair{4, 2};
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < size; i++) sum += step;
  }
  CHECK(parts[1].data[4] == 5 && sum == 8 && Grid().cells({4, 5}) == 20);
}

static double draw(int seed) {
  std::minstd_rand narrow(seed);
  std::ranlux24_base wide(seed);
  return std::uniform_real_distribution<double>(0, 1)(narrow) +
         std::uniform_real_distribution<float>(0, 1)(wide) + std::bernoulli_distribution()(narrow);
}

static void random_numbers() {
  double drawn[8];
#pragma omp target teams distribute parallel for map(from : drawn)
  for (int i = 0; i < 8; i++) drawn[i] = draw(i + 1);
  for (int i = 0; i < 8; i++) CHECK(std::abs(drawn[i] - draw(i + 1)) < 1e-12);
}

struct Noisy {
  const char* words;
  int value = 0;
  Noisy(const char* words, int* made) : words(words) {
    for (volatile int i = 0; i < 300; i = i + 1) value = i;
#pragma omp atomic
    ++*made;
  }
  ~Noisy() { printf("%s", words); }
};

static int value_of_static(int which, int* made) {
  if (which == 2) static Noisy second("second ends, ", made);
  if (which == 3) static Noisy never("never made, ", made);
  static Noisy first("first ends\n", made);
  return first.value;
}

static void statics() {
  int made = 0, early = 0;
#pragma omp target teams distribute parallel for num_teams(2) map(made) reduction(+ : early)
  for (int i = 0; i < 256; i++) early += value_of_static(1, &made) != 299;
#pragma omp target map(made)
  value_of_static(2, &made);
  CHECK(made == 2 && early == 0);
}

int main() {
  bindings();
  random_numbers();
  statics();
}
