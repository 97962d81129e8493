#!/usr/bin/env bash
# The discrete models count the host pages that would migrate, and the APU has none to count.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >pages.c <<'END'
#include <stdlib.h>
enum { PAGE = 4096, PAGES = 40 };
static void touch(char* data) {
#pragma omp target teams distribute parallel for is_device_ptr(data)
  for (int i = 0; i < PAGES * PAGE; i += 64) data[i]++;
}
int main(void) {
  char* data = aligned_alloc(PAGE, PAGES * PAGE);
  data[0] = 0;
  touch(data);  // all of them move
  touch(data);  // and stay
  data[0] += 5, data[7 * PAGE]++;
  touch(data);  // two have moved there and back
  return data[0] != 8;
}
END
ferry-cc -O2 --offload-arch=sim -fopenmp-force-usm pages.c -o pages

for expected in h100=44 mi300x=44 mi300a=0; do
  FERRY_DEVICES=sim:${expected%=*} HSA_XNACK=1 succeeds ferry profile --json profile.json -- ./pages
  counted=$(jq '.kernels[0].migrated_pages' profile.json)
  [[ $counted == "${expected#*=}" ]] || fail "expected $expected, counted $counted"
done
