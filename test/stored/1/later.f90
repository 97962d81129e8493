! Tasks that name a descriptor on the stack of a procedure which returns.
program later
  implicit none
  integer :: m(4, 3), row
  m = 1
  !$omp target data map(m)
  do row = 1, 4
    call scale_later(m(row, :), row)
  end do
  !$omp taskwait
  !$omp end target data
  if (any(m /= spread([1, 2, 3, 4], 2, 3))) error stop 'wrong values'
contains
  subroutine scale_later(v, factor)
    integer :: v(:), i
    integer, value :: factor
    !$omp target teams distribute parallel do nowait depend(inout: m)
    do i = 1, size(v)
      v(i) = v(i) * factor
    end do
  end subroutine
end program
