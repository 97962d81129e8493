// Iterations that each read a row of their own, or the fields of a structure that they look up.
// FLAGS: -O2
// ARCHS: cpu
// DEVICES: cpu
#include "../check.h"

enum { kRows = 203, kLongest = 37, kAll = kRows * kLongest };

static float singles[kAll];
static double doubles[kAll], out[kRows];
static int whole[kAll];

// Each order of the terms gives another result, and none is rounded.
#define FOLD(sum, term) ((sum) = (term) - (sum))

static void rows_of_each_type(int length) {
#pragma omp target teams distribute parallel for map(to : singles, doubles, whole) map(from : out)
  for (int row = 0; row < kRows; row++) {
    float first = 0;
    double second = 0;
    for (int j = 0; j < length; j++) FOLD(first, singles[row * length + j] * singles[j]);
    for (int j = 1; j < length; j++)
      FOLD(second,
           doubles[row * length + j] + 2 * doubles[row * length + j - 1] + whole[row * length + j]);
    out[row] = first + 3 * second;
  }
  for (int row = 0; row < kRows; row++) {
    double first = 0, second = 0;
    for (int j = 0; j < length; j++) FOLD(first, singles[row * length + j] * singles[j]);
    for (int j = 1; j < length; j++)
      FOLD(second,
           doubles[row * length + j] + 2 * doubles[row * length + j - 1] + whole[row * length + j]);
    CHECK(out[row] == first + 3 * second);
  }
}

static float weigh(const float* fields) {
  return fields[2] + 10 * fields[0] + 100 * fields[3] + 1000 * fields[1] - fields[5] * fields[4];
}

static void fields_that_are_looked_up(int count) {
#pragma omp target teams distribute parallel for map(to : singles, whole) map(from : out)
  for (int row = 0; row < kRows; row++) {
    float sum = 0;
    for (int j = 0; j < count; j++) FOLD(sum, weigh(singles + 7 * whole[j * kRows + row]));
    out[row] = sum;
  }
  for (int row = 0; row < kRows; row++) {
    float sum = 0;
    for (int j = 0; j < count; j++) FOLD(sum, weigh(singles + 7 * whole[j * kRows + row]));
    CHECK(out[row] == sum);
  }
}

// The second load must see the store, which goes to its element when `shift` is 1.
static void a_store_between_neighbours(int count, int shift) {
  static double pairs[2 * kRows];
  for (int i = 0; i < 2 * kRows; i++) pairs[i] = i;
#pragma omp target teams distribute parallel for map(pairs) map(from : out)
  for (int row = 0; row < kRows; row++) {
    double sum = 0;
    for (int j = 0; j < count; j++) {
      pairs[2 * row + shift] = pairs[2 * row] + j;
      sum += pairs[2 * row + 1];
    }
    out[row] = sum;
  }
  for (int row = 0; row < kRows; row++)
    CHECK(out[row] == count * 2 * row + count * (count - 1) / 2.0);
}

int main(int count, char** arguments) {
  (void)arguments;
  for (int i = 0; i < kAll; i++)
    singles[i] = (float)(i * 7 % 23), doubles[i] = i * 11 % 31, whole[i] = i * 13 % 101;
  for (int length = 0; length <= kLongest; length++) rows_of_each_type(length);
  fields_that_are_looked_up(count + 4);
  a_store_between_neighbours(count + 4, count);
}
