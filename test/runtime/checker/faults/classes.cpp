// Faults that C++ invites. See cases.h.
// clang-format off
#include <array>
#include <complex>
#include <memory>
#include <vector>

#include "cases.h"

struct Field {
  std::vector<double> storage = std::vector<double>(N);
  double* cells = storage.data();

  void fill() {
#pragma omp target teams loop EITHER(, map(from : cells[0:N]))
    for (int i = 0; i < N; i++) cells[i] = i;  // FAULT unmapped-access member_pointer
  }
};

CASE(member_through_a_reference) {
  struct Inner { int* cells; };
  struct Outer { Inner inner; } outer{{new int[N]()}};
  Outer& same = outer;
#pragma omp target map(to : same) EITHER(, map(same.inner.cells[0 : N]))
  same.inner.cells[0] = 1;  // FAULT unmapped-access member_through_a_reference same\.inner\.cells
  delete[] outer.inner.cells;
}

CASE(member_pointer) { Field().fill(); }

CASE(vector_result) {
  std::vector<double> v(N);
  double* data = v.data();
#pragma omp target teams loop map(EITHER(to, tofrom) : data[0:N])
  for (int i = 0; i < N; i++) data[i] = i;
  sink = v[17];  // FAULT stale-read vector_result
}

CASE(capacity_for_size) {
  auto v = std::make_unique<float[]>(N);
  float* data = v.get();
#pragma omp target map(tofrom : data[0:EITHER(2 * N, N)])  // FAULT out-of-bounds capacity_for_size
  data[0] = 1;
}

CASE(lambda_accumulates) {
  int total = 0, *shared = &total;
#pragma omp target teams distribute parallel for map(tofrom : shared[0:1])
  for (int i = 0; i < N; i++) {
    auto add = [=](int value) {
#if FIXED
#pragma omp atomic
#endif
      *shared += value;  // FAULT data-race lambda_accumulates
    };
    add(i);
  }
}

CASE(complex_unset) {
  std::complex<double> z[4], got;
#pragma omp target map(EITHER(alloc, to) : z) map(from : got)
  got = z[1];  // FAULT uninitialized-read complex_unset
}

struct Row { int length; double* values; };
#pragma omp declare mapper(Row r) map(r, r.values[0:r.length - EITHER(1, 0)])

CASE(short_mapper) {
  std::array<double, 5> values{};
  Row row{5, values.data()};
#pragma omp target map(tofrom : row)
  for (int i = 0; i < row.length; i++) row.values[i] = i;  // FAULT out-of-bounds short_mapper
}
