#!/usr/bin/env bash
# A floating-point reduction gives the same bits in whatever order the teams and threads run.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

cat >sum.c <<'END'
#include <stdio.h>
int main(void) {
  float sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(90) thread_limit(70)
  for (int i = 1; i < 20000; i++) sum += (i % 2 ? 1e4f : -1e4f) / (i % 977 + 1);
  printf("%a\n", sum);
}
END
ferry-cc -O2 --offload-arch=sim sum.c -o sum
for model in h100 mi300x; do
  for seed in {1..10}; do FERRY_DEVICES=sim:$model FERRY_SIM_SEED=$seed ./sum; done | sort -u >output
  [[ $(wc -l <output) == 1 ]] || fail "sim:$model should give one sum, not $(<output)"
done
