// Device variables that start out with each other's addresses, which PTX cannot say.
#include "../check.h"

#pragma omp begin declare target
struct Node {
  int value;
  const struct Node* next;
};
extern const struct Node ring[2];
struct Node alone = {1, &alone};
const struct Node before = {2, &ring[1]};
const struct Node ring[2] = {{3, &before}, {4, &ring[0]}};
#pragma omp end declare target

int main(void) {
  int digits = 0, steps = 4;
#pragma omp target map(digits)
  {
    const struct Node* node = ring;
    for (int step = 0; step < steps; step++, node = node->next) digits = 10 * digits + node->value;
    digits = 10 * digits + alone.next->next->value;
  }
  CHECK(digits == 32431);
  return 0;
}
