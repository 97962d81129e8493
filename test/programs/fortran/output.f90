! A kernel's output is formatted as the host's is, and goes to any open unit.
! PRINTS: list 42 T (1.,2.) 1 2 3
! PRINTS: x= 2.500|00042|  ab
! PRINTS: point 7 1.5
! PRINTS: one line
program output
  implicit none
  type :: point
    integer :: id
    real :: x
  end type
  type(point) :: p
  integer :: i, n, v(300), unit, back(300, 4), column

  n = 42
  v = [(i, i = 1, size(v))]
  p = point(7, 1.5)
  open(newunit=unit, status='scratch')
  !$omp target map(to: v, p)
  print *, 'list', n, n > 0, (1., 2.), v(:3)
  print '("x=", f6.3, "|", i5.5, "|", a4)', 2.5d0, n, 'ab'
  print *, 'point', p
  write(*, '(a)', advance='no') 'one '
  write(*, '(a)') 'line'
  if (n < 0) stop 'not reached'
  !$omp end target

  ! Long statements of several threads stay whole.
  !$omp target teams distribute parallel do map(to: v)
  do i = 1, 4
    write(unit, '(300i6)') v + 1000 * i
  end do
  rewind(unit)
  read(unit, '(300i6)') back
  if (sum(back(1, :)) /= 10004) error stop 'a line is missing'
  do column = 1, 4
    if (any(back(:, column) - back(1, column) /= v - 1)) error stop 'lines are mixed'
  end do
end program
