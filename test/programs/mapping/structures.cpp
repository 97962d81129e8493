// Members, attached pointers, mappers and lambdas.
#include <cstdint>
#include <vector>

#include "../check.h"

struct Record {
  char tag;
  int length;
  double* values;
  alignas(64) double aligned[8];
  Record* next;
};

struct Row {
  int length;
  int* cells;
};
#pragma omp declare mapper(Row row) map(row, row.cells[0 : row.length])

struct Partly {
  int unmapped;
  int first;
  int second;
};
#pragma omp declare mapper(Partly partly) map(partly.first, partly.second)

static bool present(const void* host) {
  return omp_target_is_present(host, omp_get_default_device());
}

static void members_keep_their_alignment() {
  Record record{.length = 3, .aligned = {1}};
  uintptr_t address = 1;
#pragma omp target map(record.length, record.aligned) map(from : address)
  {
    address = reinterpret_cast<uintptr_t>(record.aligned);
    record.aligned[1] = record.aligned[0] + record.length;
  }
  CHECK(address % 64 == 0 && record.aligned[1] == 4);
}

static void attached_pointers_keep_their_value_on_each_side() {
  double values[4] = {1, 2, 3, 4};
  Record record{.length = 4, .values = values};
#pragma omp target enter data map(to : record, record.values[1 : 3])
  record.length = 3;
#pragma omp target update to(record)
#pragma omp target
  record.values[record.length] = record.length = 2;
#pragma omp target update from(record)
  CHECK(record.values == values && record.length == 2 && values[2] == 3);
#pragma omp target exit data map(from : record, record.values[1 : 3])
  CHECK(record.values == values && values[2] == 2 && !present(&record) && !present(values + 1));
}

static void pointers_attach_in_any_order() {
  double values[2] = {5, 6};
  Record last{.values = values}, first{.next = &last};
#pragma omp target map(first.next->values[0 : 2]) map(first.next[0 : 1]) map(first)
  first.next->values[0] += first.next->values[1];
  CHECK(values[0] == 11 && first.next == &last && last.values == values);
}

// More components than the 16 bits of the member-of field can count.
static void mappers_cover_large_arrays() {
  constexpr int kRows = 30000;
  std::vector<int> cells(2 * kRows, 1);
  std::vector<Row> storage(kRows);
  Row* rows = storage.data();
  for (int row = 0; row < kRows; row++) rows[row] = {2, &cells[2 * row]};
#pragma omp target teams distribute parallel for map(rows[0 : kRows])
  for (int row = 0; row < kRows; row++) rows[row].cells[1] += row;
  for (int row = 0; row < kRows; row++)
    CHECK(rows[row].cells == &cells[2 * row] && cells[2 * row + 1] == 1 + row);
  CHECK(!present(rows) && !present(&cells.back()));
}

static void modifiers_reach_a_mappers_components() {
  int cells[1] = {1};
  Row row{1, cells};
#pragma omp target enter data map(to : row)
#pragma omp target enter data map(to : row)
  cells[0] = 2;
#pragma omp target map(always, tofrom : row)
  row.cells[0] *= 10;
  CHECK(cells[0] == 20);
#pragma omp target exit data map(delete : row)
  CHECK(!present(&row) && !present(cells));
}

template <int Count>
static void partial_mappers_leave_nothing_behind() {
  Partly items[Count] = {};
#pragma omp target map(items)
  items[Count - 1].second = 7;
  CHECK(items[Count - 1].second == 7 && !present(&items[0].first));
}

static void lambdas_see_device_data() {
  int cells[2] = {1, 2}, result = 0;
  int* pointer = cells;
  auto by_value = [pointer] { return pointer[1]; };
  auto by_reference = [&cells] { return cells[0]; };
#pragma omp target data map(to : cells)
  {
    cells[0] = cells[1] = 0;
#pragma omp target map(from : result)
    result = 10 * by_value() + by_reference();
  }
  CHECK(result == 21);
}

int main() {
  check_offloading();
  members_keep_their_alignment();
  attached_pointers_keep_their_value_on_each_side();
  pointers_attach_in_any_order();
  mappers_cover_large_arrays();
  modifiers_reach_a_mappers_components();
  partial_mappers_leave_nothing_behind<1>();
  partial_mappers_leave_nothing_behind<3>();
  partial_mappers_leave_nothing_behind<5>();
  lambdas_see_device_data();
}
