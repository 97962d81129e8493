! Iterators, allocators, `defaultmap(firstprivate)`, `is_device_ptr` and common blocks.
! FLAGS: -fopenmp-version=52
program data_clauses
  use iso_c_binding
  use omp_lib
  implicit none
  type row
    integer, pointer :: p(:)
    integer, allocatable :: v(:)
  end type
  integer :: a(6)
  call iterators
  call allocators
  a = 1
  call copies(a(::2), 3, .true.)
  call copies(a(::2), 3, .false.)
  !$omp target data map(a) use_device_addr(a)
  call triple(a, a(5:))
  !$omp end target data
  if (any(a /= [3, 1, 1, 1, 3, 3])) error stop 1
  call common_block
contains
  subroutine iterators
    type(row) :: rows(4)
    integer :: i, n, grid(3, 4)
    n = 4
    do i = 1, n
      allocate(rows(i)%p(i), source=i)
    end do
    !$omp target teams distribute map(iterator(i = 1:n), tofrom: rows(i)%p)
    do i = 1, n
      rows(i)%p = rows(i)%p * 2
    end do
    if (any([(sum(rows(i)%p), i = 1, n)] /= [2, 8, 18, 32])) error stop 2

    grid = 0
    !$omp target data map(grid)
    grid = 1
    !$omp target update to(iterator(i = 1:2, integer(8) :: n = n:1:-2): grid(i, n))
    !$omp end target data
    if (any(reshape(grid, [12]) /= [0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0])) error stop 3
  end subroutine

  subroutine allocators
    type(omp_alloctrait), parameter :: traits(1) = [omp_alloctrait(omp_atk_alignment, 512)]
    integer(omp_allocator_handle_kind) :: first, second
    integer(c_intptr_t) :: addresses(3)
    integer :: x, y(3)
    integer, allocatable, target :: z(:), w(:, :)
    !$omp allocate(y) allocator(omp_high_bw_mem_alloc)
    x = 4
    !$omp allocators allocate(allocator(omp_large_cap_mem_alloc), align(4096): z)
    allocate(z(3), source=8)
    if (any(z /= 8) .or. mod(transfer(c_loc(z), addresses(1)), 4096) /= 0) error stop 10
    !$omp target uses_allocators(omp_const_mem_alloc, first(traits)) uses_allocators(traits(traits): second) &
    !$omp   allocate(omp_const_mem_alloc: x) firstprivate(x)
    x = x + 1
    !$omp allocate(w) allocator(first)
    allocate(w(3, 2), source=x)
    y = w(:, 2)
    addresses(3) = transfer(c_loc(w), addresses(1))
    deallocate(w)
    z = x
    addresses(1) = transfer(omp_alloc(8_c_size_t, first), addresses(1))
    addresses(2) = transfer(omp_alloc(8_c_size_t, second), addresses(1))
    call omp_free(transfer(addresses(1), c_null_ptr), first)
    call omp_free(transfer(addresses(2), c_null_ptr), second)
    !$omp end target
    if (x /= 4 .or. any(y /= 5) .or. any(z /= 5) .or. any(mod(addresses, 512) /= 0)) error stop 4
  end subroutine

  subroutine copies(strided, n, offload)
    integer :: strided(0:), n, automatic(n), fixed(2), total, i
    logical :: offload
    integer, allocatable :: grown(:), unallocated(:)
    character(n) :: word
    type(row) :: deep
    automatic = 2; fixed = 3; word = 'abc'; total = 0
    allocate(grown(-1:1), source=4)
    deep%v = [5, 5]
    !$omp target teams distribute parallel do defaultmap(firstprivate) reduction(+: total) if(target: offload)
    do i = 1, 1
      total = total + strided(0) + automatic(n) + fixed(2) + grown(-1) + deep%v(2)
      if (word /= 'abc' .or. allocated(unallocated)) total = 0
      strided = 0; automatic = 0; fixed = 0; grown(:) = 0; deep%v(:) = 0; word = 'xyz'
    end do
    if (total /= 15 .or. word /= 'abc') error stop 5
    if (sum(strided) + sum(automatic) + sum(fixed) + sum(grown) + sum(deep%v) /= 37) error stop 6
    !$omp target defaultmap(firstprivate: allocatable) if(offload)
    grown(0) = 9
    fixed = grown(0)
    !$omp end target
    if (grown(0) /= 4 .or. any(fixed /= 9)) error stop 7
  end subroutine

  subroutine triple(sized, shaped)
    integer :: sized(*), shaped(:)
    !$omp target is_device_ptr(sized, shaped)
    sized(1) = 3 * sized(1)
    shaped = 3 * shaped
    !$omp end target
  end subroutine

  subroutine common_block
    integer :: scalar, array(3)
    common /both/ scalar, array
    scalar = 1
    array = 2
    !$omp target data map(to: /both/)
    !$omp target map(/both/)
    scalar = scalar + sum(array)
    array = 0
    !$omp end target
    !$omp target update from(/both/)
    !$omp end target data
    if (scalar /= 7 .or. any(array /= 0)) error stop 8
    call through_external
  end subroutine
end program

subroutine through_external
  integer :: x
  !$omp declare target(set)
  !$omp target map(from: x)
  call set(x)
  !$omp end target
  if (x /= 11) error stop 9
end subroutine

subroutine set(x)
  integer :: x
  x = 11
end subroutine
