// Reductions of arrays whose length is known only at run time, and of several parts of one array.
// FLAGS: -O0
// FLAGS: -O2
#include <algorithm>

#include "../check.h"

constexpr int kTrips = 700;

static void add_to(double* sums, int bin, double value) { sums[bin] += value; }

static void share_out(long* counts, int bins) {
#pragma omp for
  for (int i = 0; i < kTrips; i++) counts[i % bins]++;
}

static void each_operator(int bins) {
  long counts[7] = {5};
  double sums[7] = {}, *sum = sums;
  float highest[7] = {};
  unsigned char lowest[7] = {200, 200, 200, 200, 200, 200, 200};
  int products[7] = {1, 1, 1, 1, 1, 1, 1}, all[7] = {1, 1, 1, 1, 1, 1, 1}, total = 0;
#pragma omp target teams distribute parallel for reduction(                          \
        + : counts[0 : bins], total, sum[ : bins]) reduction(max : highest[ : bins]) \
    reduction(min : lowest[ : bins]) reduction(* : products[ : bins])                \
    reduction(&& : all[1 : bins - 1])
  for (int i = 0; i < kTrips; i++) {
    int bin = i % bins;
    counts[bin]++, total++;
    add_to(sum, bin, 0.5);
    highest[bin] = std::max(highest[bin], float(i));
    if (i % 250 < lowest[bin]) lowest[bin] = i % 250;
    if (i < 21) products[bin] *= 2;
    if (bin != 0) all[bin] = all[bin] && i != 9;
  }
  CHECK(counts[0] == 105 && counts[6] == 100 && total == kTrips && sums[3] == 50);
  CHECK(highest[6] == 699 && lowest[1] == 1 && products[4] == 8 && all[1] == 1 && all[2] == 0);
}

struct Histogram {
  long* counts;
  int bins;
  void fill() {
#pragma omp target parallel num_threads(5) reduction(+ : counts[ : bins]) map(counts[ : bins])
    share_out(counts, bins);
#pragma omp target map(counts[ : bins])
#pragma omp parallel for reduction(+ : counts[ : bins])
    for (int i = 0; i < bins; i++) counts[i] += 10;
  }
};

static void nested(int rows) {
  int cells[4][3] = {};
#pragma omp target teams distribute reduction(+ : cells[ : rows][ : 3])
  for (int team = 0; team < 5; team++) {
#pragma omp parallel for reduction(+ : cells[ : rows][ : 3])
    for (int i = 0; i < 24; i++) [&] { cells[i % rows][i % 3] += team; }();
  }
  CHECK(cells[0][0] == 20 && cells[3][2] == 20);
}

static void parts_of_one_array(int far) {
  int a[6] = {1, 2, 3, 4, 5, 6};
#pragma omp target teams distribute parallel for reduction(+ : a[0], a[1]) reduction(+ : a[3 : 2])
  for (int i = 0; i < kTrips; i++) a[0]++, a[1] += 2, a[4]--;
  CHECK(a[0] == 701 && a[1] == 1402 && a[2] == 3 && a[4] == -695);
#pragma omp target parallel for reduction(max : a[far], a[2])
  for (int i = 0; i < kTrips; i++) a[far] = std::max(a[far], i), a[2] = std::max(a[2], i / 2);
  CHECK(a[5] == 699 && a[2] == 349 && a[4] == -695);
}

int main() {
  each_operator(7);
  long counts[7] = {};
  Histogram{counts, 7}.fill();
  CHECK(counts[0] == 110 && counts[6] == 110);
  nested(4);
  parts_of_one_array(5);
}
