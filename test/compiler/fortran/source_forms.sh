#!/usr/bin/env bash
# Fixed form, CRLF, upper-case suffixes, odd paths and module folders all build and run.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

mkdir "mes données" modules
printf '%s\r\n' '      module sizes' '      integer, parameter :: steps(2) = (/ 3, STEP /)' \
  '      end module' >"mes données/sizes.F"
printf '%s\r\n' '      subroutine fill(v)' '      use sizes' '      integer v(2)' \
  "c\$omp declare target" '      do 10 i = 1, 2' '   10 v(i) =' '     &  steps(i)' \
  '      end' >"mes données/fill é.f"
cat >"mes données/main.F90" <<'EOF'
integer :: v(2)
interface
  subroutine fill(v)
    !$omp declare target
    integer :: v(2)
  end
end interface
!$omp target map(from: v)
call fill(v)
!$omp end target
#ifdef _OPENMP
print *, 'steps', v, huge(1) + 1 > 0
#endif
end
EOF
flags=(--offload-arch=cpu -O1 -g)
succeeds ferry-fc "${flags[@]}" -DSTEP=4 -J modules -c "mes données/sizes.F"
succeeds ferry-fc "${flags[@]}" -I modules sizes.o "mes données/fill é.f" "mes données/main.F90"
[[ $(grep -c 'main.F90:12.*warning' output) == 1 ]] || fail "should warn once: $(<output)"
[[ $(ls modules) == sizes.mod && ! -e sizes.mod ]] || fail "the module file is misplaced"
succeeds env OMP_TARGET_OFFLOAD=mandatory LIBOMPTARGET_INFO=1 ./a.out
prints "steps 3 4" "kernel at .*main.F90:8" "from\(v\)"
if grep -aq '\.mlir' sizes.o a.out; then fail "a temporary file is named in the output"; fi
