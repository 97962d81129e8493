// Tasks in a target region: their data, dependences, loops and reductions.
#include "../check.h"

#pragma omp declare target
static int fibonacci(int n) {
  if (n < 2) return n;
  int a, b;
#pragma omp task shared(a) untied
  {
#pragma omp taskyield
    a = fibonacci(n - 1);
  }
#pragma omp task shared(b) if (n % 2)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

struct Counted {
  explicit Counted(int* live) : live(live) { change(1); }
  Counted(const Counted& other) : live(other.live) { change(1); }
  ~Counted() { change(-1); }
  void change(int by) const {
#pragma omp atomic
    *live += by;
  }
  int* live;
};
#pragma omp end declare target

static void tasks_recurse() {
  int result = 0;
#pragma omp target parallel num_threads(4) map(result)
#pragma omp single
  result = fibonacci(6);
  CHECK(result == 8);
}

static void dependences_and_finality_hold() {
  int value = 0, inside = 0, after = 1;
#pragma omp target map(value, inside, after)
  {
#pragma omp task depend(out : value) shared(value)
    value = 3;
#pragma omp task depend(inout : value) shared(value, inside) final(true)
    {
      value *= 5;
#pragma omp task shared(inside)
      inside = omp_in_final();
    }
#pragma omp taskwait
    after = omp_in_final();
  }
  CHECK(value == 15 && inside && !after);
}

static void taskloop_makes_the_tasks_that_were_asked_for() {
  int tasks = 0, last = 0, total = 0, live = 0;
#pragma omp target map(tasks, last, total, live)
  {
    bool first = true;
    Counted counted(&live);
#pragma omp taskloop num_tasks(4) firstprivate(first, counted) lastprivate(last) shared(tasks) \
    reduction(+ : total)
    for (int i = 10; i < 110; i += 2) {
      if (first) {
#pragma omp atomic
        tasks++;
      }
      first = false;
      last = i;
      total += i;
    }
  }
  CHECK(tasks == 4 && last == 108 && total == 2950 && live == 0);
}

static void taskgroup_reduces() {
  int total = 100;
#pragma omp target map(total)
#pragma omp taskgroup task_reduction(+ : total)
  for (int i = 1; i <= 10; i++) {
#pragma omp task in_reduction(+ : total)
    total += i;
  }
  CHECK(total == 155);
}

int main() {
  check_offloading();
  tasks_recurse();
  dependences_and_finality_hold();
  taskloop_makes_the_tasks_that_were_asked_for();
  taskgroup_reduces();
}
