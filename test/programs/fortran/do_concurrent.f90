! `do concurrent` runs on the device, with its locality clauses.
! FLAGS: -fdo-concurrent-to-openmp=device -w
program do_concurrent
  implicit none
  integer, parameter :: n = 1000
  real(8), allocatable :: x(:)
  real(8) :: total, t
  integer :: i, j, grid(30, 20), most, offset

  allocate(x(n))
  do concurrent (i = 1:n)
    x(i) = i
  end do
  total = 5
  most = 0
  do concurrent (i = 1:n) reduce(+: total) reduce(max: most)
    total = total + x(i)
    most = max(most, int(x(i)))
  end do
  if (total /= 5 + n * (n + 1) / 2 .or. most /= n) error stop 'reduce'

  offset = 7
  do concurrent (j = 1:20, i = 1:30) local(t)
    t = i + 100 * j
    grid(i, j) = int(t) + offset
  end do
  if (grid(30, 20) /= 2037 .or. grid(1, 2) /= 208) error stop 'local'

  ! Only one iteration assigns to it, which the standard allows.
  do concurrent (i = 1:n)
    if (x(i) == 17) most = i
  end do
  if (most /= 17) error stop 'a shared scalar'
end program
