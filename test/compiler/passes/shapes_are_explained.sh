#!/usr/bin/env bash
# -Rpass=ferry names each GPU kernel's shape, and -Rpass-missed=ferry what stood in a better one's way.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >shapes.c <<'END'
#include <omp.h>
void shapes(int n, int* v, float* weights) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) v[i] = i;
#pragma omp target teams distribute parallel for num_teams(n)
  for (int i = 0; i < n; i++) v[i] = i;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) v[i] = omp_get_team_num();
#pragma omp target teams distribute parallel for reduction(+ : v[0 : 64]) reduction(* : weights[0 : 64])
  for (int i = 0; i < n; i++) v[i % 64]++, weights[i % 64] *= 2;
#pragma omp target teams distribute
  for (int j = 0; j < n; j++)
#pragma omp parallel for
    for (int i = 0; i < n; i++) v[j * n + i] = i;
#pragma omp target teams distribute
  for (int j = 0; j < n; j++)
#pragma omp parallel for num_threads(j + 1)
    for (int i = 0; i < n; i++) v[j * n + i] = i;
#pragma omp target teams distribute parallel for schedule(dynamic)
  for (int i = 0; i < n; i++) v[i] = i;
}
END
succeeds ferry-cc -O2 -shared -fPIC --offload-arch=gfx942 -Rpass=ferry -Rpass-missed=ferry shapes.c -o shapes.so
prints 'shapes.c:3: remark: gfx942: no-loop kernel.*\[-Rpass=ferry\]' \
  'shapes.c:5: .*grid-stride loop, because it has a num_teams clause \[-Rpass-missed=ferry\]' \
  'shapes.c:7: .*because it calls omp_get_team_num' \
  'shapes.c:9: .*cross-team-reduction kernel' \
  'shapes.c:9:.*share one table for an array reduction of 256 bytes' \
  'shapes.c:9:.*each thread has its own copies of an array reduction' \
  'shapes.c:11: .*generic-spmd kernel' \
  'shapes.c:15: .*general runtime, because a parallel region has an if or num_threads clause' \
  'shapes.c:19: .*because it has a schedule or dist_schedule clause'
