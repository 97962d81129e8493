! A firstprivate variable starts from its value on the host, even while the device has an older one.
program mapped_firstprivate
  type pair
    integer :: k(2)
  end type
  integer :: fixed(5), seen(9)
  integer, allocatable :: owned(:), unallocated(:), scalar
  integer, target :: pointee(4)
  integer, pointer :: link(:)
  type(pair) :: record
  character(5) :: word
  complex(8) :: z

  allocate(owned(3:7), scalar)
  link => pointee
  call set(1)
  call put_on_device(fixed, owned, scalar, record, word, z, pointee)
  call set(2)
  call look(fixed(5:1:-2))
  if (any(seen /= 2)) then
    print *, seen
    error stop
  end if
  if (any(fixed /= 2) .or. any(owned /= 2)) error stop 'the originals changed'
  call write_through_pointer()
contains
  subroutine set(value)
    integer :: value
    fixed = value; owned = value; scalar = value; record%k = value; z = value
    word = achar(48 + value)
    if (value == 1) pointee = 2
  end subroutine

  subroutine put_on_device(a, b, c, d, e, f, g)
    integer :: a(5), b(5), c, g(4)
    type(pair) :: d
    character(5) :: e
    complex(8) :: f
    !$omp target enter data map(to: a, b, c, d, e, f, g)
  end subroutine

  ! The copy of a pointer has the same target, mapped or not.
  subroutine write_through_pointer()
    integer, pointer :: cells(:)
    allocate(cells(3), source=0)
    !$omp target firstprivate(cells)
    cells(2) = 5
    !$omp end target
    if (any(cells /= [0, 5, 0])) error stop 'a write through a pointer was lost'
    deallocate(cells)
  end subroutine

  subroutine look(section)
    integer :: section(:)
    !$omp target firstprivate(fixed, owned, unallocated, scalar, record, word, z, section, link) &
    !$omp map(from: seen)
    fixed(1) = 7
    owned(3) = 7
    seen = [fixed(2), owned(7), scalar, record%k(2), iachar(word(1:1)) - 48, int(z), section(3), &
            link(4), merge(0, 2, allocated(unallocated))]
    !$omp end target
  end subroutine
end program
