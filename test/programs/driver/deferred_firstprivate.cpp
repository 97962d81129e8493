// A deferred region sees its firstprivate arrays and structures as they were at the directive.
// DEVICES: cpu
// ARCHS: cpu
#include "../check.h"

struct Pair {
  int first, second;
};

int main() {
  int values[3] = {1, 2, 3}, sum = 0;
  Pair pair = {10, 20};
  const Pair& alias = pair;
  omp_event_handle_t changed;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : sum) detach(changed)
    {
    }
#pragma omp target nowait depend(inout : sum) firstprivate(values, pair, alias) map(from : sum)
    sum = values[1] + pair.first + alias.second;
    values[1] = pair.first = pair.second = 1000;
    omp_fulfill_event(changed);
#pragma omp taskwait
  }
  CHECK(sum == 32);
}
