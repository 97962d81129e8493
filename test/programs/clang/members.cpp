// Class members, globals and references in the clauses that share out data.
// FLAGS: -O0
// FLAGS: -O2
#include "../check.h"

int counts[9], used = 4;

struct Search {
  int last = -1, sum = 0, bins[3] = {};

  void in_a_loop(int size) {
#pragma omp target parallel for lastprivate(last) reduction(+ : counts[0 : used])
    for (int i = 0; i < size; i++) last = i, counts[i % 4]++;
  }

  template <typename Count>
  void in_a_template(Count size) {
#pragma omp target teams distribute parallel for reduction(+ : sum) private(last)
    for (int i = 0; i < size; i++) last = i, sum += last;
  }

  // A thread's copy starts from zero, and the original does not.
  int nonzero_in_copies() {
    int nonzero = 0;
#pragma omp target parallel num_threads(2) reduction(+ : bins[0 : 3], nonzero)
#pragma omp for
    for (int i = 0; i < 3; i++) nonzero += bins[i] != 0;
    return nonzero;
  }

  void in_tasks(int size) {
#pragma omp target parallel num_threads(3)
#pragma omp single
    {
#pragma omp taskloop lastprivate(last) reduction(+ : bins[0 : 3], this -> sum)
      for (int i = 0; i < size; i++) last = i, bins[i % 3]++, this->sum += 2;
#pragma omp taskgroup task_reduction(+ : sum)
      for (int i = 0; i < size; i++) {
#pragma omp task in_reduction(+ : sum)
        sum++;
      }
    }
  }
};

static void fill(int* values, const int& size) {
#pragma omp target map(from : values[0 : size])
#pragma omp teams distribute
  for (int i = 0; i < size; i++) values[i] = size;
}

static void lambda_in_a_nested_construct() {
  int scale = 3, calls = 0, results[4] = {};
  int& same = scale;
  auto times = [&](int i) { return calls += i == 0, i * same; };
#pragma omp target map(results)
#pragma omp parallel for num_threads(1)
  for (int i = 0; i < 4; i++) results[i] = times(i);
#pragma omp target teams num_teams(1) map(results)
#pragma omp distribute
  for (int i = 0; i < 4; i++) results[i] += times(i);
  CHECK(results[3] == 18 && calls == 2);

  int* cells = results;
  auto clear = [&](int i) { cells[i] = scale; };
#pragma omp target data map(cells[0 : 4])
#pragma omp target map(cells[0 : 4])
#pragma omp teams distribute parallel for
  for (int i = 0; i < 4; i++) clear(i);
  CHECK(results[3] == 3 && cells == results);
}

struct Mesh {
  struct {
    int rows, unused, edges[3];
  } shape = {2, 0, {3, 4, 5}};
};
#pragma omp declare mapper(ends : Mesh mesh) map(mesh.shape.edges[2], mesh.shape.rows)

static void members_of_a_member() {
  Mesh mesh;
  int sum = 0;
#pragma omp target map(to : mesh.shape.rows, mesh.shape.edges[1 : 2]) map(sum)
  sum = mesh.shape.rows + mesh.shape.edges[2];
#pragma omp target map(mapper(ends), to : mesh) map(sum)
  sum += 10 * (mesh.shape.rows + mesh.shape.edges[2]);
  CHECK(sum == 77);
}

static void last_of_an_array(int (&row)[6]) {
#pragma omp target teams distribute parallel for lastprivate(row)
  for (int i = 0; i < 300; i++) row[0] = row[5] = i;
  int sum = 0;
#pragma omp target teams num_teams(2) reduction(+ : sum)
#pragma omp distribute private(row)
  for (int i = 0; i < 4; i++) {
    for (int& cell : row) cell = i;
    sum += row[5];
  }
  CHECK(sum == 6);
}

int main() {
  lambda_in_a_nested_construct();
  members_of_a_member();
  int row[6] = {};
  last_of_an_array(row);
  CHECK(row[5] == 299);
  Search search;
  search.in_a_loop(8);
  CHECK(search.last == 7 && counts[3] == 2);
  search.in_tasks(12);
  CHECK(search.last == 11 && search.bins[2] == 4 && search.sum == 36);
  CHECK(search.nonzero_in_copies() == 0);
  search.in_a_template(100);
  CHECK(search.last == 11 && search.sum == 36 + 4950);
  int values[5] = {};
  fill(values, 5);
  CHECK(values[4] == 5);
}
