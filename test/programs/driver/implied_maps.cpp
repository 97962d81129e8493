// Scalars in `lastprivate` and `linear` on a combined target construct come back to the host.
#include "../check.h"

#define COMBINED_LOOP(clauses) _Pragma(#clauses)

struct Counter {
  template <typename T>
  static T last(T count) {
    T value = 0;
    COMBINED_LOOP(omp target teams distribute parallel for lastprivate(value))
    for (T i = 0; i < count; i++) value = i;
    return value;
  }
};

static void checkClausesTogether() {
  long last = 0, both = 5, stepped = 0, mapped = 0, count = 10, stride = 2;
  int values[10];
#pragma omp target parallel for firstprivate(both) lastprivate(last, both, mapped, count) \
    linear(stepped : stride) map(from : mapped, values[0 : count])
  for (int i = 0; i < 10; i++) {
    values[i] = last = mapped = count = i;
    both += i == 9;
    stepped += stride;
  }
  CHECK(last == 9 && mapped == 9 && count == 9 && values[9] == 9);
  CHECK(both == 6);
  CHECK(stepped == 20);
}

static void checkLinearPointerStillReachesDeviceData() {
  int values[4] = {};
  int* cursor = values;
#pragma omp target data map(values)
#pragma omp target simd linear(cursor)
  for (int i = 0; i < 4; i++) *cursor++ = i;
  CHECK(values[3] == 3);
}

static void checkInsideMetadirective() {
  long chosen = 0, fallback = 0;
#pragma omp metadirective when(user = {condition(true)} : target parallel for lastprivate( \
                                       chosen)) default(target simd lastprivate(chosen))
  for (int i = 0; i < 10; i++) chosen = i;
#pragma omp metadirective when(user = {condition(false)} : for) default( \
        target simd linear(fallback))
  for (int i = 0; i < 10; i++) fallback++;
  CHECK(chosen == 9 && fallback == 10);
}

int main() {
  checkInsideMetadirective();
  CHECK(Counter::last(10) == 9);
  checkClausesTogether();
  checkLinearPointerStillReachesDeviceData();
}
