// Under unified shared memory, a device function uses the host's variables of its own file, whether
// or not they are `declare target`.
// DEVICES: cpu sim:mi300a hsa
// ENV: HSA_XNACK=1
#pragma omp requires unified_shared_memory

#include "../check.h"

int visible = 1;
static double hidden[3];

struct Tally {
  static int count;
  ~Tally() { count += visible; }
};
int Tally::count = 10;

static void work() {
  Tally tally;
  hidden[2] += visible;
}

int main() {
  visible = 5;
  hidden[2] = 2;
#pragma omp target
  work();
  CHECK(Tally::count == 15 && hidden[2] == 7);
}
