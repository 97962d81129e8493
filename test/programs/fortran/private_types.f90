! A private variable of derived type gets its default values, and its own allocatable components.
program private_types
  implicit none
  type settings
    integer :: level = 7
    real :: weights(2) = 0.5
  end type
  type workspace
    integer, allocatable :: cells(:)
  end type
  type(settings) :: own, many(3)
  type(workspace) :: scratch
  integer :: seen(40), i

  own%level = 0
  many%level = 0
  !$omp target teams distribute parallel do private(own, many, scratch) map(from: seen)
  do i = 1, 40
    seen(i) = own%level + many(3)%level + int(sum(own%weights))
    if (.not. allocated(scratch%cells)) allocate(scratch%cells(2))
    scratch%cells = i
    seen(i) = seen(i) + scratch%cells(2) - i
  end do
  if (any(seen /= 15)) error stop 'in a loop'

  !$omp target private(own) map(from: seen)
  seen = own%level
  !$omp end target
  if (any(seen /= 7)) error stop 'on target'
end program
