// `declare variant` and `metadirective` see each device, cpu included, as not the host.
#include "../check.h"

static int away(void) { return 1; }
#pragma omp declare variant(away) match(device = {kind(nohost)})
static int where(void) { return 0; }

int main(void) {
  int variant = 0, threads = 0;
#pragma omp target map(tofrom : variant, threads)
  {
    variant = where();
#pragma omp metadirective when(device = {kind(host)} : single) default(parallel num_threads(2))
    {
#pragma omp atomic
      threads++;
    }
  }
  CHECK(where() == 0);
  CHECK(variant == 1);
  CHECK(threads == 2);
}
