! Statements for which Flang takes a small temporary from the heap.
module geometry
  implicit none
  type point
    real(8) :: x, y
  end type
contains
  pure function cross(a, b) result(c)
    !$omp declare target
    real(8), intent(in) :: a(3), b(3)
    real(8) :: c(3)
    c = [a(2) * b(3) - a(3) * b(2), a(3) * b(1) - a(1) * b(3), a(1) * b(2) - a(2) * b(1)]
  end function

  pure type(point) function turned(p)
    !$omp declare target
    type(point), intent(in) :: p
    turned = point(-p%y, p%x)
  end function

  subroutine add_to(from, to)
    !$omp declare target
    real(8), intent(in) :: from(3)
    real(8), intent(inout) :: to(3)
    to = to + from
  end subroutine

  subroutine kernels(n, a, b, rows, points)
    integer :: n, i
    real(8) :: a(3, n), b(3, n), rows(n, 3), t(3), m(3, 3)
    type(point) :: points(n)
    !$omp target teams distribute parallel do private(t, m)
    do i = 1, n
      t = cross(a(:, i), b(:, i))
      where (t < 0) t = -t
      m = 0; m(1, 3) = 1; m(2, 2) = 1; m(3, 1) = 1
      t = matmul(m, t)
      a(:, i) = t * norm2([3d0, 0d0, 4 * b(1, i)])
      points(i) = turned(points(i))
    end do
    !$omp target teams distribute
    do i = 1, n
      call add_to(a(:, i), rows(i, :))
    end do
  end subroutine
end module

program small_temporaries
  use geometry
  implicit none
  call check(1)
  call check(300)
contains
  subroutine check(n)
    integer :: n, i
    real(8) :: a(3, n), b(3, n), rows(n, 3)
    type(point) :: points(n)
    a = reshape([(0, i, 2 * i, i = 1, n)], [3, n])
    b = reshape([(1, 0, 0, i = 1, n)], [3, n])
    rows = 1
    points = [(point(i, 7), i = 1, n)]
    call kernels(n, a, b, rows, points)
    do i = 1, n
      if (any(abs(rows(i, :) - [1 + 5 * i, 1 + 10 * i, 1]) > 1d-9)) error stop 'arrays'
      if (points(i)%x /= -7 .or. points(i)%y /= i) error stop 'points'
    end do
  end subroutine
end program
