! Automatic arrays keep their values across calls, loops and branches that lanes take apart.
! FLAGS: -O2
! FLAGS: -O0
module automatic
  implicit none
contains
  subroutine fill(array, first)
    !$omp declare target
    integer :: array(:), first, k
    do k = 1, size(array)
      array(k) = first + k
    end do
  end subroutine

  integer function wrong(array, first)
    !$omp declare target
    integer :: array(:), first, other(size(array))
    call fill(other, first)
    wrong = count(array /= other)
  end function

  integer function nested(length, seed) result(faults)
    !$omp declare target
    integer :: length, seed, round, outer(length)
    call fill(outer, seed)
    faults = 0
    ! These would not fit if each stayed until the function returns.
    do round = 1, 12
      block
        integer :: inner(length + 150)
        call fill(inner, round)
        if (mod(seed + round, 3) == 0) cycle
        if (round == 9 + mod(seed, 5)) exit
        faults = faults + wrong(inner, round)
      end block
    end do
    faults = faults + wrong(outer, seed)
  end function
end module

program automatic_arrays
  use automatic
  implicit none
  integer :: i, faults
  faults = 0
  !$omp target teams distribute parallel do reduction(+: faults)
  do i = 1, 100
    faults = faults + nested(1 + mod(i, 37) * 5, i)
  end do
  if (faults /= 0) error stop 'an automatic array was overwritten'
end program
