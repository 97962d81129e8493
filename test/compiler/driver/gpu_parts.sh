#!/usr/bin/env bash
# A GPU program with many kernels is built in parts. They share its variables, take the resources of
# the whole, and are reused when another kernel changes.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
export FERRY_CACHE_DIR=$PWD/cache

{
  cat <<'END'
#include <stdio.h>
#pragma omp declare target
int total;
static int next(void) { static int count; return ++count; }
static int twice(int x) { return 2 * x; }
static int (*volatile through)(int) = twice;
#pragma omp end declare target
int main(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 10; i++) sum += 100 * i;
#pragma omp target
  printf("first %d\n", next());
END
  for ((k = 1; k <= 32; k++)); do printf '#pragma omp target\n  total += %d + next();\n' $k; done
  cat <<'END'
#pragma omp target
  total = through(total);
#pragma omp target map(to : sum)
  printf("last %d %d\n", total, sum);
}
END
} >many.c
# links OUTPUT: the program prints that, and `added` is how many entries its link made.
links() {
  local before
  before=$(find cache -type f | wc -l)
  succeeds ferry-cc -O2 --offload-arch=sm_90,gfx942,sim many.c -o many
  added=$(($(find cache -type f | wc -l) - before))
  for device in sim:h100 sim:mi300x cuda hsa; do
    DOUBLE_PROGRAM=$PWD/many succeeds on_double $device ./many
    prints '^first 1$' "^$1$"
  done
}

mkdir cache
links 'last 2176 4500'
((added >= 16)) || fail "four images should have come in parts, but there are $added entries"
ferry kernels --json many >parts.json
ferry kernels --extract . many >/dev/null
if ptxas=$(command -v ptxas); then succeeds "$ptxas" --gpu-name sm_90 many.sm_90.ptx; fi
# Remarks keep a program whole.
succeeds ferry-cc -O2 --offload-arch=sm_90,gfx942,sim -Rpass=ferry many.c -o whole
described() { jq -c '.[] | [.name, .arch, .line, .mode, .shared_bytes, .stack_bytes]'; }
diff <(described <parts.json) <(ferry kernels --json whole | described)

# The later kernels move down a line. Only the simulator's code, which has their lines, changes.
sed -i 's/sum += 100 \* i/\nsum += 200 * i/' many.c
before=$(find cache -type f | wc -l)
succeeds ferry-cc -O2 --offload-arch=sm_90,gfx942 many.c -o many
added=$(($(find cache -type f | wc -l) - before))
((added <= 6)) || fail "an image, the first part and one more should change, but $added entries did"
links 'last 2176 9000'

sed -i 's/total += 7 +/total += missing() +/; 1a int missing(void);' many.c
fails ferry-cc -O2 --offload-arch=gfx942 many.c -o many
prints "^many.c:$(grep -n 'missing() +' many.c | cut -d: -f1):.*undefined device function 'missing'"
