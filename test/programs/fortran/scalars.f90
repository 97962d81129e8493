! C pointers that are device addresses already, and characters with no clause.
program scalars
  use iso_c_binding
  use omp_lib
  implicit none
  type(c_ptr) :: first, second
  integer :: device, total
  character :: letter

  device = omp_get_default_device()
  first = omp_target_alloc(16_c_size_t, device)
  second = omp_target_alloc(16_c_size_t, device)
  call fill(first, second)
  call add_up(first, second, total)
  if (total /= 4 * 3 + 4 * 5) error stop 'is_device_ptr'
  call omp_target_free(first, device)
  call omp_target_free(second, device)

  letter = 'a'
  !$omp target
  letter = achar(iachar(letter) + 1)
  !$omp end target
  if (letter /= 'b') error stop 'a character is mapped both ways'
  !$omp target firstprivate(letter)
  letter = 'c'
  !$omp end target
  if (letter /= 'b') error stop 'a firstprivate character came back'
contains
  subroutine fill(one, other)
    type(c_ptr) :: one, other
    !$omp target is_device_ptr(one, other)
    block
      integer, pointer :: a(:), b(:)
      call c_f_pointer(one, a, [4])
      call c_f_pointer(other, b, [4])
      a = 3
      b = 5
    end block
    !$omp end target
  end subroutine

  subroutine add_up(one, other, total)
    type(c_ptr) :: one, other
    integer :: total
    !$omp target is_device_ptr(one, other) map(from: total)
    block
      integer, pointer :: a(:), b(:)
      call c_f_pointer(one, a, [4])
      call c_f_pointer(other, b, [4])
      total = sum(a) + sum(b)
    end block
    !$omp end target
  end subroutine
end program
