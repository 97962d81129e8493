// Shared memory is each team's own and starts poisoned, and AMD's narrow pointers keep their size.
// ARCHS: sim
// DEVICES: sim:h100 sim:mi300x
// FLAGS: -O2
// FLAGS: -O0
#include <stdarg.h>

#include "../check.h"

#if defined(__NVPTX__) || defined(__AMDGCN__)
#define SHARED __attribute__((address_space(3)))
#else
#define SHARED
#endif

enum { TEAMS = 5 };

#pragma omp begin declare target
__attribute__((loader_uninitialized)) static volatile SHARED double values[8];

struct Link {
  volatile SHARED double* value;
  int after;
};

__attribute__((noinline)) static double follow(volatile struct Link* links, int index) {
  return *links[index].value + links[index].after;
}

#ifdef __AMDGCN__  // Clang has no va_arg for NVIDIA
__attribute__((noinline)) static double sum_of(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  double sum = 0;
  while (count-- > 0) sum += va_arg(arguments, double);
  va_end(arguments);
  return sum;
}
#else
#define sum_of(count, a, b) ((a) + (b))
#endif
#pragma omp end declare target

int main(void) {
  check_offloading();
  double first_seen[TEAMS], followed[TEAMS];
#pragma omp target teams num_teams(TEAMS) map(from : first_seen, followed)
  {
    int team = omp_get_team_num();
    first_seen[team] = values[team];
    for (int i = 0; i < 8; i++) values[i] = 100 * team + i;
    struct Link links[2] = {{&values[0], 0}, {&values[team], 1000}};
    followed[team] = sum_of(2, follow(links, 1), 0.5);
  }
  for (int team = 0; team < TEAMS; team++) {
    CHECK(first_seen[team] != first_seen[team]);
    CHECK(followed[team] == 101 * team + 1000.5);
  }
}
