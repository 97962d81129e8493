#!/usr/bin/env bash
# Each fault of faults/arrays.F90 is reported at its line, and its corrected twin is not.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/runtime/checker/faults.bash
source "$FERRY_SOURCE/test/runtime/checker/faults.bash"

check_cases arrays.F90

# In `do concurrent` a temporary is no race, though a sum with no `reduce` is.
cat >a.f90 <<'EOF'
real :: x(50), t = 0, total = 0
do concurrent (i = 1:50)
  x(i) = i
  if (i > 1) t = i
  if (i > 1) x(i) = t
end do
if (command_argument_count() == 0) stop
do concurrent (i = 1:50)
  total = total + x(i)
end do
print *, total
end
EOF
build_checked a.f90 -O2 -fdo-concurrent-to-openmp=device
succeeds ./checked
fails ./checked sum
prints 'data-race: .* of total'
