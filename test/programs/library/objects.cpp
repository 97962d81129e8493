// C++ on a device: new and delete, containers and algorithms, lambdas, virtual and indirect calls,
// and global variables with constructors. test/runtime/services/gpu_services.sh checks their
// destructors.
#include <algorithm>
#include <cassert>
#include <numeric>
#include <vector>

#include "../check.h"

#pragma omp declare target
struct Global {
  explicit Global(int start) : value(start + !omp_is_initial_device()) {}
  ~Global() {
    if (!omp_is_initial_device()) printf("device copy destroyed with %d\n", value);
  }
  int value;
};
Global first(10);
Global second(first.value);

struct Shape {
  virtual ~Shape() = default;
  virtual int corners() const = 0;
};
struct Triangle : Shape {
  int corners() const override { return 3; }
};
struct Polygon : Shape {
  explicit Polygon(int count) : count(count) {}
  int corners() const override { return count + omp_get_level(); }
  int count;
};

static int first_argument_ever(int argument) {
  static int remembered = argument;
  return remembered;
}
#pragma omp end declare target

int doubled(int x) { return omp_is_initial_device() ? -1 : 2 * x; }
int squared(int x) { return omp_is_initial_device() ? -1 : x * x; }
#pragma omp declare target to(doubled, squared) indirect

static void globals_are_constructed_in_order() {
  int value = 0;
#pragma omp target map(value)
  value = second.value + first_argument_ever(value + 100) + first_argument_ever(value + 200);
  CHECK(value == 212);
}

static void virtual_calls_on_new_objects() {
  int corners[20];
#pragma omp target parallel for map(from : corners)
  for (int i = 0; i < 20; i++) {
    Shape* shape = i % 2 ? static_cast<Shape*>(new Triangle) : new Polygon(i);
    corners[i] = shape->corners();
    delete shape;
  }
  for (int i = 0; i < 20; i++) CHECK(corners[i] == (i % 2 ? 3 : i + 1));
}

static void containers_algorithms_and_lambdas() {
  int modulus = 17, results[8];
  auto scramble = [modulus](int x) { return x * 5 % modulus; };
#pragma omp target teams distribute parallel for map(from : results)
  for (int i = 0; i < 8; i++) {
    std::vector<int> numbers;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): its growing is what is tested
    for (int x = 0; x < 17; x++) numbers.push_back(scramble(x));
    std::sort(numbers.begin(), numbers.end(), [](int a, int b) { return a > b; });
    assert(numbers.front() == 16);
    results[i] = std::accumulate(numbers.begin(), numbers.begin() + i, numbers.at(16));
  }
  for (int i = 0; i < 8; i++) CHECK(results[i] == 16 * i - i * (i - 1) / 2);
}

static int call_on_device(int (*function)(int)) {
  int result = 0;
#pragma omp target map(result) firstprivate(function)
  result = function(7);
  return result;
}

int main() {
  check_offloading();
  globals_are_constructed_in_order();
  virtual_calls_on_new_objects();
  containers_algorithms_and_lambdas();
  CHECK(call_on_device(doubled) == 14 && call_on_device(squared) == 49);
}
