! Deferred target tasks on strided arrays and strings, whose procedure has returned before they run.
program assumed_shape
  implicit none
  integer :: m(8, 6), expected(8, 6), row
  character(5) :: word
  character(3) :: short
  character(2) :: names(-1:1)
  m = 0
  expected = 0
  !$omp target data map(m)
  do row = 1, 7, 2
    call add_later(m(row, 6:1:-2), row)
    expected(row, 6:1:-2) = row * [1, 2, 3]
  end do
  !$omp taskwait
  !$omp end target data
  call add_later(m(2, :), 1)
  m(4, :) = -1  ! in the gaps of what is mapped
  !$omp taskwait
  expected(2, :) = [1, 2, 3, 4, 5, 6]
  expected(4, :) = -1
  if (any(m /= expected)) error stop 'wrong values'
  call fill_later(word)
  call fill_later(short)
  !$omp taskwait
  if (word /= '55555' .or. short /= '333') error stop 'wrong strings'
  call rename_later('a')
  call rename_later('b')
  !$omp taskwait
  if (any(names /= 'ab')) error stop 'wrong array of strings'
contains
  subroutine rename_later(letter)
    character, value :: letter
    integer :: code, i
    code = iachar(letter)
    !$omp target nowait depend(inout: row)
    do i = -1, 1
      names(i)(code - 96:code - 96) = achar(code)
    end do
    !$omp end target
  end subroutine

  subroutine fill_later(text)
    character(*), intent(out) :: text
    integer :: i
    !$omp target nowait map(from: text)
    do i = 1, len(text)
      text(i:i) = achar(48 + len(text))
    end do
    !$omp end target
  end subroutine

  subroutine add_later(v, factor)
    integer, intent(inout) :: v(:)
    integer, value :: factor
    integer :: i
    !$omp target teams distribute parallel do nowait
    do i = 1, size(v)
      v(i) = v(i) + factor * i
    end do
  end subroutine
end program
