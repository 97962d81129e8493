// Each region runs its own kernel, in macros and in generic lambdas too.
#include "../check.h"

#define SET(number) _Pragma("omp target map(value)") value = number
#define CHOOSE(first) \
  if (first)          \
    SET(1);           \
  else                \
    SET(2)
#define LATER_AND_NOW           \
  auto later = [&] { SET(3); }; \
  SET(4)

template <typename Action>
void with_double(Action action) {
  action(0.5);
}

static void generic_lambdas() {
  double sum = 0;
  auto add = [&](auto each) -> void {
    decltype(each) part = 0;
#pragma omp target teams distribute parallel for reduction(+ : part)
    for (int i = 0; i < 5; i++) part += each * !omp_is_initial_device();
    sum += part;
  };
  with_double(add);
  add(100);
  add(10000L);
  CHECK(sum == 50502.5);
}

int main() {
  int value = 0;
  CHOOSE(false);
  CHECK(value == 2);
  LATER_AND_NOW;
  CHECK(value == 4);
  later();
  CHECK(value == 3);
  generic_lambdas();
}
