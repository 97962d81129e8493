#!/usr/bin/env bash
# On cpu, each kind of loop gets its fast shape, and the remarks say so or name the obstacle.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >loops.c <<'EOF'
#include <omp.h>
void loops(int n, double* x, double* y, double sum) {
#pragma omp target teams distribute parallel for num_teams(4096) num_threads(256)
  for (int i = 0; i < n; i++) y[i] = 2 * x[i];
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += x[i];
#pragma omp target teams distribute parallel for collapse(2)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++) y[j * n + i] += x[k * n + i];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) y[i] = omp_get_thread_num();
#pragma omp target teams distribute parallel for reduction(+ : y[0 : 64])
  for (int i = 0; i < n; i++) y[(int)(x[i] / sum)]++;
}
EOF
cat >blocks.c <<'EOF'
#include <omp.h>
void blocks(int n, double* x, double* y, int* flag) {
#pragma omp target teams num_teams(n) thread_limit(256)
  {
    double tile[256];
#pragma omp parallel
    {
      int t = omp_get_thread_num();
      tile[t] = 2 * x[omp_get_team_num() * 256 + t];
#pragma omp barrier
      y[omp_get_team_num() * 256 + t] = tile[255 - t];
    }
  }
#pragma omp target teams num_teams(n) thread_limit(256)
#pragma omp parallel
  for (int seen = -1; seen != omp_get_thread_num();)
#pragma omp atomic capture
    seen = flag[0]++;
}
EOF
cat >lanes.c <<'EOF'
#include <math.h>
void lanes(int n, double* x, double* y, int* counts) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) y[i] = log(y[i]) * exp(x[i]);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    double own[32];
    for (int k = 0; k < n % 32; k++) own[k] = 1 / x[i + k];
    y[i] = own[i % 4];
  }
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
#pragma omp atomic
    counts[(int)(9 * exp(x[i]) + log(y[i]))]++;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += exp(x[i * n + k]);
    y[i] = sum;
  }
}
EOF
cat >loops.f90 <<'EOF'
subroutine loops(x, total)
  real(8) :: x(:), total
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, size(x)
    total = total + x(i)
  end do
end subroutine
subroutine histogram(x, counts)
  integer :: x(:), counts(9)
  !$omp target teams distribute parallel do reduction(+: counts)
  do i = 1, size(x)
    counts(x(i)) = counts(x(i)) + 1
  end do
end subroutine
subroutine binning(x, counts)
  real :: x(:)
  integer :: counts(9)
  !$omp target teams distribute parallel do reduction(+: counts) private(k)
  do i = 1, size(x)
    k = min(int(x(i)) + 1, 9)
    counts(k) = counts(k) + 1
  end do
end subroutine
subroutine any_size(x, counts, sums, m)
  real :: x(:)
  integer :: counts(m)
  real, allocatable :: sums(:)
  !$omp target teams distribute parallel do reduction(+: counts)
  do i = 1, size(x)
    counts(int(x(i))) = counts(int(x(i))) + 1
  end do
  !$omp target teams distribute parallel do reduction(+: sums)
  do i = 1, size(x)
    sums(int(x(i))) = sums(int(x(i))) + x(i)
  end do
  !$omp target
  !$omp parallel do reduction(+: sums)
  do i = 1, size(x)
    sums(int(x(i))) = sums(int(x(i))) + x(i)
  end do
  !$omp end target
  !$omp target teams distribute reduction(+: sums)
  do i = 1, size(x)
    sums(int(x(i))) = sums(int(x(i))) + x(i)
  end do
end subroutine
subroutine deposit(x, sums)
  real(8) :: x(:), sums(:)
  !$omp target teams distribute parallel do private(k)
  do i = 1, size(x)
    k = int(exp(x(i)) + log(x(i)))
    !$omp atomic
    sums(k) = sums(k) + x(i)
  end do
end subroutine
subroutine recur(x, n)
  real(8) :: x(:), p(16)
  !$omp target teams distribute parallel do private(p)
  do i = 1, size(x)
    p(1) = x(i)
    do k = 2, n
      p(k) = k / (1 + p(k / 2))
    end do
    x(i) = p(n)
  end do
end subroutine
EOF
flags=(-O2 -fPIC -shared --offload-arch=cpu -Rpass=ferry -Rpass-missed=ferry -o loops.so)

succeeds ferry-cc "${flags[@]}" loops.c
prints 'loops.c:3:.*plain loop over the cores' 'loops.c:3:.*streaming stores' \
  'loops.c:5:.*one private reduction each' 'loops.c:5:.*run on vector lanes' \
  'loops.c:7:.*turned back into rows' 'loops.c:7:.*side by side through their inner loop' \
  'loops.c:11:.*omp_get_thread_num at line 12 needs a real team' \
  'loops.c:13:.*subscripts worked out on vector lanes'

succeeds ferry-cc "${flags[@]}" blocks.c
prints 'blocks.c:6:.*block kernel: a team runs on one core' 'blocks.c:9:.*run on vector lanes' \
  'blocks.c:11:.*run on vector lanes' 'blocks.c:15:.*may spin until another has run' \
  'blocks.c:1[45]:.*general region'
never_prints 'blocks.c:[1-9]:.*(general region|not a plain loop)'

succeeds ferry-cc "${flags[@]}" lanes.c
prints 'lanes.c:3:.*side by side through their math calls' 'lanes.c:5:.*its own private arrays' \
  'lanes.c:14:.*each core holds its atomic sums' \
  'lanes.c:11:.*calls and atomics' 'lanes.c:18:.*on vector lanes, and added in order'

succeeds ferry-fc "${flags[@]}" loops.f90
prints 'loops.f90:3:.*one private reduction each' 'loops.f90:3:.*run on vector lanes' \
  'loops.f90:10:.*one private reduction each' 'loops.f90:18:.*subscripts worked out on vector lanes' \
  'loops.f90:28:.*one private reduction each' 'loops.f90:28:.*subscripts worked out on vector lanes' \
  'loops.f90:32:.*one private reduction each' 'loops.f90:37:.*one private reduction each' \
  'loops.f90:42:.*one private reduction each' 'loops.f90:49:.*calls and atomics'
# Its version for stride one, too.
prints 'loops.f90:58:.*its own private arrays'
never_prints 'loops.f90:58:.*not taken'
