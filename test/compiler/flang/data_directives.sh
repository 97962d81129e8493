#!/usr/bin/env bash
# Flang rejects `depend` on a data directive, and the update of an array element's component
# (tree/list_items).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >depend.f90 <<'EOF'
real :: a(100, 8) = 0
do j = 1, 8
  !$omp target enter data map(to: a(:, j)) nowait depend(out: a(1, j))
  !$omp target teams distribute parallel do map(a(:, j)) nowait depend(inout: a(1, j))
  do i = 1, 100
    a(i, j) = j
  end do
  !$omp target update from(a(1:50, j)) depend(inout: a(1, j))
  if (a(50, j) /= j) error stop 'update'
  !$omp target exit data map(from: a(:, j)) nowait depend(in: a(1, j))
end do
!$omp taskwait
if (sum(a) /= 3600) error stop
end
EOF
cat >component.f90 <<'EOF'
type cell
  real, allocatable :: v(:)
end type
type mesh
  type(cell), allocatable :: cells(:)
end type
type(mesh) :: grid
allocate(grid%cells(2))
allocate(grid%cells(2)%v(0:5), source=1.0)
call on_device(grid%cells(2)%v)
!$omp target update from(grid%cells(2)%v(0:4:2))
if (any(grid%cells(2)%v /= [2, 1, 2, 1, 2, 1])) error stop 'section'
!$omp target update from(grid%cells(2)%v)
if (any(grid%cells(2)%v /= 2)) error stop 'whole'
contains
  subroutine on_device(v)
    real :: v(6)
    !$omp target enter data map(to: v)
    !$omp target
    v = 2
    !$omp end target
  end subroutine
end
EOF
goes_wrong "${host[@]}" -emit-llvm depend.f90
prints "Unhandled clause depend"
succeeds ferry-fc --offload-arch=cpu depend.f90
succeeds ./a.out

goes_wrong "${host[@]}" -emit-llvm component.f90
prints "at least one of to or from"
ferry-fc --offload-arch=cpu component.f90
succeeds ./a.out
