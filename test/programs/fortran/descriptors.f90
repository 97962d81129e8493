! A GPU kernel takes the descriptors that it only reads as arguments. It must still see the bounds
! and strides that the host has at each launch, and the host must keep its own.
! FLAGS: -O2
! FLAGS: -O0
module descriptors
  implicit none
  real(8), allocatable :: table(:, :)
contains
  subroutine add(x, y, extra)
    real(8), intent(in) :: x(-3:)
    real(8), intent(inout) :: y(:)
    real(8), intent(in), optional :: extra(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(y)
      y(i) = y(i) + x(i - 4)
      if (present(extra)) y(i) = y(i) + extra(i)
    end do
  end subroutine

  real(8) function corners(x)
    !$omp declare target
    real(8), intent(in) :: x(:, :)
    corners = x(1, 1) + x(size(x, 1), size(x, 2))
  end function

  subroutine strides()
    real(8) :: x(20), y(30)
    integer :: i
    x = [(i, i = 1, 20)]
    y = 0
    call add(x(20:1:-2), y(1:30:3))
    call add(x(1:10), y(1:30:3), x(11:20))
    call add(x(1:0), y(1:0))
    if (any(y(1:30:3) /= 32) .or. sum(y) /= 320) error stop 'strides'
  end subroutine

  subroutine new_bounds()
    real(8) :: total
    integer :: round, i, j
    do round = 1, 3
      allocate(table(round:3 * round, 0:round), source=1d0)
      total = 0
      !$omp target teams distribute map(tofrom: total) num_teams(1)
      do j = 0, ubound(table, 2)
        !$omp parallel do reduction(+: total)
        do i = lbound(table, 1), ubound(table, 1)
          total = total + table(i, j) * corners(table)
        end do
      end do
      if (total /= 2 * size(table)) error stop 'new bounds'
      deallocate(table)
    end do
  end subroutine

  subroutine pointer_moves_while_mapped()
    integer, target :: all(10)
    integer, pointer :: part(:)
    integer :: i
    all = 0
    part => all
    !$omp target enter data map(to: part)
    part(11:) => all(1:4)
    !$omp target teams distribute parallel do
    do i = lbound(part, 1), ubound(part, 1)
      part(i) = i
    end do
    !$omp target exit data map(from: part)
    if (lbound(part, 1) /= 11 .or. size(part) /= 4) error stop 'old bounds came back'
    if (any(all(1:4) /= [11, 12, 13, 14])) error stop 'pointer'
  end subroutine

  subroutine swapped_pointers()
    real, pointer :: old(:), new(:), spare(:)
    integer :: step, i
    allocate(old(100), new(0:120))
    old = 1
    !$omp target enter data map(to: old) map(alloc: new)
    do step = 1, 5
      !$omp target teams distribute parallel do
      do i = 1, 100
        new(i) = old(i) + 1
      end do
      spare => old; old => new; new => spare
    end do
    !$omp target update from(old)
    if (lbound(old, 1) /= 0 .or. any(old(1:100) /= 6)) error stop 'update after a swap'
    !$omp target exit data map(from: old, new)
    if (lbound(new, 1) /= 1 .or. any(new /= 5)) error stop 'exit after a swap'
  end subroutine
end module

use descriptors
call strides()
call new_bounds()
call pointer_moves_while_mapped()
call swapped_pointers()
end
