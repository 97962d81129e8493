! Two ranks use the parts of mpi_f08 that differ from compiler to compiler.
module operations
  use mpi_f08
  implicit none
contains
  subroutine larger_magnitude(from, into, length, datatype)
    use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
    type(c_ptr), value :: from, into
    integer :: length
    type(MPI_Datatype) :: datatype
    integer, pointer :: a(:), b(:)
    if (datatype /= MPI_INTEGER) error stop 1
    call c_f_pointer(from, a, [length])
    call c_f_pointer(into, b, [length])
    b = max(abs(a), abs(b))
  end subroutine
end module

program ranks
  use operations
  implicit none
  integer :: rank, other, error, length, bytes, key, i, mine(8), grid(3, 4), largest
  integer(MPI_ADDRESS_KIND) :: attribute
  logical :: found
  character(MPI_MAX_OBJECT_NAME) :: name
  type(MPI_Comm) :: copy
  type(MPI_Op) :: operation
  type(MPI_Request) :: requests(2)
  type(MPI_Status) :: status

  call MPI_Init()
  call MPI_Comm_rank(rank=rank, comm=MPI_COMM_WORLD, ierror=error)
  if (error /= MPI_SUCCESS .or. MPI_Wtime() < 0) error stop 2
  other = 1 - rank

  !$omp target teams loop map(from: mine)
  do i = 1, 8
    mine(i) = 10 * rank + i
  end do
  grid = 0
  call MPI_Sendrecv(mine(::2), 4, MPI_INTEGER, other, 7, grid(2, :), 4, MPI_INTEGER, other, &
                    MPI_ANY_TAG, MPI_COMM_WORLD, status)
  if (any(grid(2, :) /= 10 * other + [1, 3, 5, 7]) .or. any(grid(1, :) /= 0)) error stop 3
  if (status%MPI_SOURCE /= other .or. status%MPI_TAG /= 7) error stop 4

  call MPI_Irecv(grid, 8, MPI_INTEGER, source=other, tag=0, comm=MPI_COMM_WORLD, request=requests(1))
  call MPI_Isend(mine, 8, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(2))
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
  if (grid(2, 3) /= 10 * other + 8 .or. .not. all(requests == MPI_REQUEST_NULL)) error stop 5

  call MPI_Op_create(larger_magnitude, .true., operation)
  largest = -5 * rank - 1
  call MPI_Allreduce(MPI_IN_PLACE, largest, 1, MPI_INTEGER, operation, MPI_COMM_WORLD)
  if (largest /= 6) error stop 6

  attribute = 42
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, attribute)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, attribute)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy)
  attribute = 0
  call MPI_Comm_get_attr(copy, key, attribute, found)
  if (.not. found .or. attribute /= 42 .or. copy .eq. MPI_COMM_WORLD) error stop 7
  call MPI_Comm_set_name(copy, 'a copy')
  call MPI_Comm_get_name(copy, name, length)
  if (name /= 'a copy' .or. length /= 6) error stop 8

  name = merge('from zero', '         ', rank == 0)
  call MPI_Bcast(name, 9, MPI_CHARACTER, 0, copy)
  call MPI_Sizeof([1d0, 2d0], bytes, error)
  if (name /= 'from zero' .or. bytes /= 8) error stop 9
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'right'
end program
