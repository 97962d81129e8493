! A call gets the variant that its context selects, and `dispatch` adjusts the arguments.
module procedures
  use iso_c_binding
  use omp_lib
  implicit none
  private
  public :: place, scaled, launch, doubles
  logical :: doubles = .false.
contains
  pure integer function place()
    !$omp declare variant(on_device) match(device={kind(nohost)})
    !$omp declare variant(in_parallel) match(construct={parallel}, device={kind(host)})
    place = 0
  end function
  pure integer function on_device()
    on_device = 1
  end function
  pure integer function in_parallel()
    in_parallel = 2
  end function

  integer function scaled(x)
    integer :: x
    !$omp declare variant(doubled) match(user={condition(doubles)})
    scaled = x
  end function
  integer function doubled(x)
    integer :: x
    doubled = 2 * x
  end function

  subroutine launch(data, seen)
    type(c_ptr), value :: data
    type(c_ptr) :: seen
    !$omp declare variant(launch_there) match(construct={dispatch}) &
    !$omp   adjust_args(need_device_ptr: data) append_args(interop(targetsync))
    seen = data
  end subroutine
  subroutine launch_there(data, seen, object)
    type(c_ptr), value :: data
    type(c_ptr) :: seen
    integer(omp_interop_kind), value :: object
    if (object == omp_interop_none) error stop 1
    seen = data
  end subroutine
end module

program variants
  use iso_c_binding
  use omp_lib
  use procedures, whereabouts => place
  implicit none
  integer, target :: a(4)
  integer :: found(2), i
  integer(omp_interop_kind) :: object
  type(c_ptr) :: seen

  do i = 0, 1
    !$omp target map(from: found) if(i == 1)
    found = [whereabouts(), indirectly()]
    !$omp end target
    if (any(found /= i)) error stop 2
  end do
  !$omp parallel num_threads(2)
  if (whereabouts() /= 2) then
    error stop 3
  end if
  !$omp end parallel

  if (scaled(3) + whereabouts() /= 3) error stop 4
  doubles = .true.
  if (scaled(scaled(3)) + whereabouts() /= 12) error stop 5

  !$omp target data map(alloc: a)
  do i = 1, 3
    !$omp dispatch device(0) novariants(i == 2) nocontext(i == 3) depend(in: a)
    call launch(c_loc(a), seen)
    if (.not. c_associated(seen, merge(omp_get_mapped_ptr(c_loc(a), 0), c_loc(a), i == 1))) error stop 6
  end do
  !$omp end target data

  object = omp_interop_none
  !$omp interop init(targetsync: object) depend(in: a) device(0)
  if (object == omp_interop_none) error stop 7
  !$omp interop use(object) nowait
  !$omp interop destroy(object)
  if (object /= omp_interop_none) error stop 8
contains
  pure integer function indirectly()
    indirectly = whereabouts()
  end function
end program
