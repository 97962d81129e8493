#!/usr/bin/env bash
# Small temporaries stay off a GPU's heap, and a remark points at one that cannot.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

flags=(-O2 --offload-arch=gfx942 -Rpass-missed=ferry)
succeeds ferry-fc "${flags[@]}" "$FERRY_SOURCE/test/programs/fortran/small_temporaries.f90"
never_prints 'heap|general runtime'

cat >open.f90 <<'END'
subroutine reverse(a, order)
  real :: a(:, :)
  integer :: order(:)
  !$omp target teams distribute parallel do
  do i = 1, size(a, 2)
    a(:, i) = a(order, i)
  end do
end subroutine
END
succeeds ferry-fc "${flags[@]}" -shared -fPIC open.f90
prints "open.f90:6:.*may take memory from the device's heap"
