subroutine add_fields(values) bind(c)
  implicit none
  type field
    integer, allocatable :: v(:)
  end type
  integer :: values(8), offsets(2)
  type(field) :: f
  f%v = [1, 2, 3, 4]
  offsets = [10, 20]
  call add(values(1:8:2))
contains
  subroutine add(odd)
    integer :: odd(:), i
    !$omp target teams distribute parallel do map(to: f) firstprivate(offsets)
    do i = 1, 4
      odd(i) = odd(i) + f%v(i) + offsets(2)
    end do
    !$omp target
    print '(a, i0)', 'first is ', odd(1)
    !$omp end target
  end subroutine
end subroutine
