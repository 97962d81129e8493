! A region maps a thread's private variables, calls procedures whose siblings use the host's, and
! fills each thread's own array in a loop that is bound to it.
program outer_variables
  implicit none
  call privates
  call siblings(3)
  call own_loops
end program

subroutine privates
  use omp_lib
  integer :: own, row(-1:1)
  integer, allocatable :: list(:)
  list = [1, 2]
  !$omp parallel num_threads(2) private(own, row) firstprivate(list)
  own = omp_get_thread_num()
  !$omp target map(own, list) map(from: row)
  row = 0
  row(-1) = own
  list(:) = list + own
  own = own + 10
  !$omp end target
  if (own - 10 /= omp_get_thread_num() .or. row(-1) /= own - 10 .or. list(2) /= own - 8) error stop 1
  !$omp end parallel
end subroutine

subroutine siblings(n)
  integer :: n, a(n)
  call clear
  !$omp target
  a = a + outer(2)
  !$omp end target
  if (any(a /= 5)) error stop 2
contains
  subroutine clear
    a = 0
  end subroutine
  integer function outer(x)
    integer :: x
    outer = inner(x) + 1
  end function
  integer function inner(x)
    integer :: x
    inner = x * x
  end function
end subroutine

subroutine own_loops
  integer :: own(8), least, i
  least = 100
  !$omp target parallel num_threads(4) private(own) reduction(min: least)
  own = 0
  !$omp loop bind(thread)
  do i = 1, 8
    own(i) = i
  end do
  least = sum(own)
  !$omp end target parallel
  if (least /= 36) error stop 3
end subroutine
