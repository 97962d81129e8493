#!/usr/bin/env bash
# On the vendors' doubles, whose queues run late: results hold, waits are few, and a failure of any
# driver call ends in one error or the right result.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
export LD_LIBRARY_PATH=$FERRY_BUILD/test/doubles OMP_TARGET_OFFLOAD=mandatory

cat >steps.c <<'EOF'
#include "check.h"

int main(int argc, char** argv) {
  int regions = atoi(argv[1]), links = atoi(argv[argc - 1]);
  int a = 1, b[8] = {2}, total = 0, private[4] = {3};
  static char large[1 << 17];
  for (int i = 0; i < regions; i++) {
#pragma omp target map(to : a, b) map(total) firstprivate(private)
    total += a + b[0] + private[0];
#pragma omp parallel masked num_threads(2)
#pragma omp target map(to : a) map(total)
    total += a;
  }
#pragma omp target data map(total, large)
  {
    for (int i = 0; i < links; i++) {
#pragma omp target nowait map(total) depend(inout : total)
      total++;
    }
#pragma omp taskwait
  }
  CHECK(total == 7 * regions + links);
}
EOF
succeeds ferry-cc -O2 --offload-arch=sm_90,gfx942,sim -I"$PROGRAMS" steps.c -o steps
for program in mapping/structures tasks/ordering; do
  succeeds ferry-c++ -O2 --offload-arch=sm_90,sim-nvidia "$PROGRAMS/$program.cpp" -o program
  FERRY_DEVICES=cuda succeeds ./program
done

# PATTERN REGIONS LINKS
calls() {
  FERRY_DEVICES=cuda DOUBLE_TRACE=1 succeeds ./steps "$2" "$3"
  grep -cE "$1" output
}
more_for_100_regions() { echo $(($(calls "$1" 101 0) - $(calls "$1" 1 0))); }

(($(more_for_100_regions Synchronize) == 200)) || fail "a region should wait once"
(($(more_for_100_regions 'Alloc|Free|Create') == 0)) || fail "a repeated region should allocate nothing"
(($(more_for_100_regions Memcpy) <= 700)) || fail "small copies should be batched"
(($(calls Synchronize 0 2000) < 1000)) || fail "a chain should not wait for each link"

cat >direct.f90 <<'EOF'
real(8), allocatable :: x(:)
character(9) :: regions
call get_command_argument(1, regions)
read (regions, *) n
allocate(x(500), source=1d0)
!$omp target enter data map(to: x)
do k = 1, n
  if (total(x, k) /= 500 + k) error stop
end do
contains
  real(8) function total(x, start) result(s)
    real(8) :: x(:)
    integer :: start
    s = start
    !$omp target teams distribute parallel do reduction(+: s)
    do i = 1, size(x)
      s = s + x(i)
    end do
  end function
end
EOF
succeeds ferry-fc -O2 --offload-arch=sm_90,sim-nvidia direct.f90 -o direct
copies() { FERRY_DEVICES=cuda DOUBLE_TRACE=1 succeeds ./direct "$1" && grep -c Memcpy output; }
(($(copies 9) == $(copies 1))) || fail "a descriptor and a reduction's result should need no copy"

for backend in cuda hsa; do
  export FERRY_DEVICES=$backend
  DOUBLE_TRACE=1 succeeds ./steps 1 2
  last=$(wc -l <output) errors=0
  for ((call = 1; call <= last; call++)); do
    status=0
    DOUBLE_FAIL=$call timeout 30 ./steps 1 2 >output 2>&1 || status=$?
    ((status != 0)) || continue
    ((status == 1)) || { cat output; fail "status $status when call $call of $backend fails"; }
    one_error
    never_prints "failed: total"
    errors=$((errors + 1))
  done
  ((errors > 10)) || fail "only $errors injected faults on $backend were noticed"
done
