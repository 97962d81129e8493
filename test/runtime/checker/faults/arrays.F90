! Faults in Fortran, in the manner of cases.h.
#ifdef FIXED
#define EITHER(wrong, right) right
#else
#define EITHER(wrong, right) wrong
#define FIXED 0
#endif
module cases
  implicit none
  integer, parameter :: n = 256
  integer :: factor = 1
  !$omp declare target(factor)
  real(8), volatile :: sink
  type :: mesh
    real(8), pointer :: area(:)
  end type
contains
  subroutine result_left_behind()
    real(8), allocatable :: x(:)
    integer :: i
    allocate(x(n)); x = 0
    !$omp target teams distribute parallel do map(EITHER(to, tofrom): x)
    do i = 1, n
      x(i) = i
    end do
    sink = sum(x)  ! FAULT stale-read result_left_behind
  end subroutine

  subroutine printed_too_soon()
    integer :: x(4)
    character(80) :: text
    x = 0
    !$omp target data map(tofrom: x)
    !$omp target
    x(2) = 5
    !$omp end target
    !$omp target update from(x) if(FIXED == 1)
    write(text, *) x  ! FAULT stale-read printed_too_soon
    !$omp end target data
  end subroutine

  subroutine assigned_on_host()
    real(8), allocatable :: x(:), y(:)
    integer :: i
    allocate(x(n), y(n)); x = 0
    !$omp target enter data map(to: x)
    x = 2
    !$omp target update to(x) if(FIXED == 1)
    !$omp target teams distribute parallel do map(from: y)
    do i = 1, n
      y(i) = x(i)  ! FAULT stale-read assigned_on_host
    end do
    !$omp target exit data map(delete: x)
  end subroutine

  subroutine module_variable()
    integer :: got
    factor = 3
    !$omp target update to(factor) if(FIXED == 1)
    !$omp target map(from: got)
    got = factor  ! FAULT stale-read module_variable
    !$omp end target
  end subroutine

  subroutine boundary_unset()
    real(8) :: x(n)
    integer :: i
    x = 0
    !$omp target teams distribute parallel do map(EITHER(from, tofrom): x)
    do i = 2, n
      x(i) = i
    end do
    sink = x(1)  ! FAULT uninitialized-read boundary_unset
  end subroutine

  subroutine section_too_short()
    real(8), allocatable :: x(:)
    integer :: i
    allocate(x(n))
    !$omp target teams distribute parallel do map(from: x(1:EITHER(n - 1, n)))
    do i = 1, n
      x(i) = i  ! FAULT out-of-bounds section_too_short
    end do
  end subroutine

  subroutine component_not_mapped()
    type(mesh) :: m
    allocate(m%area(n))
    !$omp target data map(to: m)
    !$omp target data map(from: m%area) if(FIXED == 1)
    !$omp target map(to: m)
    call clear(m)
    !$omp end target
    !$omp end target data
    !$omp end target data
    deallocate(m%area)
  end subroutine

  subroutine clear(m)
    !$omp declare target
    type(mesh) :: m
    m%area(1) = 0  ! FAULT unmapped-access component_not_mapped
  end subroutine

  subroutine total_without_reduction()
    real(8) :: total
    integer :: i
    total = 0
    !$omp target teams distribute parallel do EITHER(map(tofrom: total), reduction(+: total))
    do i = 1, n
      total = total + i  ! FAULT data-race total_without_reduction
    end do
  end subroutine

  subroutine temporary_not_private()
    real(8) :: x(n), t
    integer :: i
    t = 0
    !$omp target teams distribute parallel do map(from: x) EITHER(, private(t))
    do i = 1, n
      t = i  ! FAULT data-race temporary_not_private private.t.
      x(i) = t * t
    end do
  end subroutine

  subroutine regions_without_depend()
    integer :: x(4), y(4)
    x = 0
    !$omp target nowait depend(out: x) map(tofrom: x)
    x(1) = 1
    !$omp end target
    !$omp target nowait EITHER(, depend(in: x)) map(to: x) map(from: y)
    y(1) = x(1)  ! FAULT data-race regions_without_depend
    !$omp end target
    !$omp taskwait
  end subroutine

  subroutine private_to_the_team_only
    integer :: i, j, a(8, 8), t
    !$omp target teams distribute map(from: a) private(t)
    do i = 1, 8
      !$omp parallel do EITHER(, private(t))
      do j = 1, 8
        t = j  ! FAULT data-race private_to_the_team_only private.t.
        a(j, i) = t
      end do
    end do
  end subroutine

  subroutine teams_write_one_variable
    integer :: last
    !$omp target teams num_teams(4) EITHER(map(from: last), private(last))
    last = 1  ! FAULT data-race teams_write_one_variable private.last.
    !$omp end target teams
  end subroutine
end module

program arrays
  use cases
  character(40) :: name
  call get_command_argument(1, name)
  select case (name)
  case ('result_left_behind'); call result_left_behind()
  case ('printed_too_soon'); call printed_too_soon()
  case ('assigned_on_host'); call assigned_on_host()
  case ('module_variable'); call module_variable()
  case ('boundary_unset'); call boundary_unset()
  case ('section_too_short'); call section_too_short()
  case ('component_not_mapped'); call component_not_mapped()
  case ('total_without_reduction'); call total_without_reduction()
  case ('temporary_not_private'); call temporary_not_private()
  case ('regions_without_depend'); call regions_without_depend()
  case ('private_to_the_team_only'); call private_to_the_team_only()
  case ('teams_write_one_variable'); call teams_write_one_variable()
  case default; error stop 2
  end select
end program
