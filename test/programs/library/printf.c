// printf on a device formats as the host's does, in order with the host's own output.
// PRINTS: before|[-7] [4000000000] [  ff] [-9000000000] [18446744073709551615] [x] [100%]|after
// PRINTS: [1.500] [2.50e+00] [0.25] [   3.1] [3.14  ]
// PRINTS: [literal] [stack] [sta] [   st]
// PRINTS: put by puts
// PRINTS: to stderr: 5
// PRINTS: thread of iteration 299
#include "../check.h"

#pragma omp declare target
static void complain(int code) { fprintf(stderr, "to stderr: %d\n", code); }
#pragma omp end declare target

int main(void) {
  check_offloading();
  printf("before|");
#pragma omp target
  printf("[%d] [%u] [%4x] [%lld] [%zu] [%c] [100%%]", -7, 4000000000U, 255, -9000000000LL,
         (size_t)-1, 'x');
  printf("|after\n");
#pragma omp target
  {
    printf("[%.3f] [%.2e] [%g] [%*.*f] [%-6.2f]\n", 1.5F, 2.5, 0.25, 6, 1, 3.14159, 3.14159);
    char text[] = "stack";
    printf("[%s] [%s] [%.3s] [%5.*s]\n", "literal", text, text, 2, text);
    puts("put by puts");
    complain(5);
  }
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 300; i++)
    if (i % 100 == 99) printf("thread of iteration %d\n", i);
}
