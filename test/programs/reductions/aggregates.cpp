// Reductions over array sections, complex numbers and user-defined types.
// SEEDS: 20
#include <complex>
#include <cstdint>

#include "../check.h"

constexpr int kCount = 900;

struct Best {
  double value = -1;
  int index = -1;
};
#pragma omp declare reduction(best:Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out)
#pragma omp declare reduction(+ : std::complex<double> : omp_out += omp_in)

static void userDefined() {
  Best best;
  std::complex<double> sum;
#pragma omp target teams distribute parallel for reduction(best : best) reduction(+ : sum)
  for (int i = 0; i < kCount; i++) {
    double value = i * 7 % kCount;
    if (value > best.value) best = {value, i};
    sum += std::complex<double>(1, i);
  }
  CHECK(best.value == kCount - 1 && best.index * 7 % kCount == kCount - 1);
  CHECK(sum == std::complex<double>(kCount, kCount * (kCount - 1) / 2.0));
}

// More than the warps exchange in one piece.
static void largeFloatingPointArray() {
  float bins[300] = {1};
#pragma omp target teams distribute parallel for reduction(+ : bins) num_teams(2) thread_limit(66)
  for (int i = 0; i < kCount; i++) bins[i % 300] += static_cast<int>(i / 300);
  for (int bin = 0; bin < 300; bin++) CHECK(bins[bin] == (bin == 0 ? 4 : 3));
}

static void integerSectionsBesideAScalar(int64_t* wide) {
  unsigned seen[4] = {};
  double total = 0;
#pragma omp target teams distribute parallel for reduction(+ : wide[2 : 3], total) \
    reduction(| : seen) num_teams(3)
  for (int i = 0; i < kCount; i++) {
    wide[2 + i % 3] += i % 3 == 0 ? 0xfffffff0 : i % 3 == 1 ? -1 : int64_t{5} << 40;
    seen[i % 4] |= 1U << i % 8;
    total += 0.5;
  }
  CHECK(wide[1] == 9 && wide[2] == 9 + 300 * int64_t{0xfffffff0} && wide[3] == 9 - 300);
  CHECK(wide[4] == 9 + 300 * (int64_t{5} << 40) && wide[5] == 9);
  CHECK(seen[0] == 0x11 && seen[3] == 0x88 && total == static_cast<int>(kCount / 2));
}

// The loop reads its private copy, which therefore cannot be shared.
static void arrayOfMaxima() {
  int greatest[3] = {};
#pragma omp target teams distribute parallel for reduction(max : greatest) num_teams(2)
  for (int i = 0; i < kCount; i++)
    if (i > greatest[i % 3]) greatest[i % 3] = i;
  CHECK(greatest[0] == kCount - 3 && greatest[2] == kCount - 1);
}

static void arraysInsideATeam() {
  int totals[2][20];
#pragma omp target teams distribute map(from : totals) thread_limit(70)
  for (int row = 0; row < 2; row++) {
    int bins[20] = {};
#pragma omp parallel for reduction(+ : bins)
    for (int i = 0; i < kCount; i++) bins[i % 20] += row + 1;
    for (int bin = 0; bin < 20; bin++) totals[row][bin] = bins[bin];
  }
  CHECK(totals[0][0] == 45 && totals[1][19] == 90);
}

int main() {
  userDefined();
  largeFloatingPointArray();
  int64_t wide[6] = {9, 9, 9, 9, 9, 9};
  integerSectionsBesideAScalar(wide);
  arrayOfMaxima();
  arraysInsideATeam();
}
