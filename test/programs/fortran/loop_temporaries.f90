! Scalar temporaries with no `private`, in OpenMP loops and in `do concurrent`.
! FLAGS: -fdo-concurrent-to-openmp=device
! FLAGS: -fdo-concurrent-to-openmp=device -O0
module helpers
  implicit none
  real(8) :: in_module
contains
  pure subroutine square(x, y)
    !$omp declare target
    real(8), intent(in) :: x
    real(8), intent(out) :: y
    y = x * x
  end subroutine

  pure subroutine note_if(condition, i, found)
    !$omp declare target
    logical, intent(in) :: condition
    integer, intent(in) :: i
    integer, intent(inout) :: found
    if (condition) found = i
  end subroutine
end module

program loop_temporaries
  use helpers
  implicit none
  integer, parameter :: n = 3000
  type pair
    real(8) :: a, b
  end type
  real(8) :: x(n), y(n), rows(8, n)
  integer :: i

  x = [(real(i, 8), i = 1, n)]
  call openmp_loops(.true.)
  call openmp_loops(.false.)
  call shared_on_purpose
  call concurrent_loops

contains
  subroutine check(what)
    character(*) :: what
    if (any(abs(y - x) > 1d-6 * x)) error stop what
    y = 0
  end subroutine

  subroutine openmp_loops(on_device)
    logical :: on_device
    real(8) :: t, u, previous, kept
    type(pair) :: p
    character(3) :: word
    integer :: i, k
    !$omp target teams distribute parallel do if(target: on_device)
    do i = 1, n
      if (mod(i, 2) == 0) then
        t = x(i)
      else
        t = -x(i)
      end if
      y(i) = log(abs(t))
      y(i) = exp(y(i)) + t - sign(x(i), t) + abs(t) - x(i)
    end do
    call check('set in both branches')

    !$omp target teams loop if(target: on_device)
    do i = 1, n
      if (i > 1) t = x(i)
      y(i) = cos(x(i) - i)
      if (i > 1) y(i) = y(i) * t
    end do
    call check('set and read under one condition')

    !$omp target parallel do if(target: on_device)
    do i = 1, n
      do k = 1, 4
        if (k > 1) y(i) = previous
        previous = exp(log(x(i)))
      end do
    end do
    call check('carried by an inner loop')

    !$omp target teams distribute parallel do if(target: on_device)
    do i = 1, n
      call square(x(i), u)
      p%a = u
      p%b = x(i)
      word = merge('yes', 'no ', mod(i, 2) == 0)
      y(i) = sqrt(p%a) * cos(p%b - i)
      if ((word == 'yes') .neqv. (mod(i, 2) == 0)) y(i) = 0
    end do
    call check('set by a call, or in parts')

    !$omp target teams distribute if(target: on_device) thread_limit(8)
    do i = 1, 40
      t = x(i)
      !$omp parallel do
      do k = 1, 8
        u = t * k
        rows(k, i) = log(u)
        rows(k, i) = exp(rows(k, i)) + u
      end do
    end do
    if (any(abs(rows(:, :40) - reshape([((2 * i * k, k = 1, 8), i = 1, 40)], [8, 40])) > 1d-6)) &
      error stop 'nested'

    kept = 0
    !$omp target teams distribute parallel do map(kept) if(target: on_device)
    do i = 1, n
      y(i) = x(i)
      if (i == 77) then
        kept = x(i)
        y(i) = kept
      end if
    end do
    if (kept /= 77) error stop 'a value that is read afterwards was lost'
  end subroutine

  subroutine shared_on_purpose
    integer :: i, next, mine, order(200), seen
    next = 0
    order = 0
    !$omp target parallel do
    do i = 1, 200
      !$omp atomic capture
      next = next + 1
      mine = next
      !$omp end atomic
      order(mine) = order(mine) + 1
    end do
    if (any(order /= 1)) error stop 'an atomic counter'

    !$omp target teams distribute num_teams(1)
    do i = 1, 200
      if (i == 1) next = 0
      next = next + 1
      order(i) = next
    end do
    if (any(order /= [(i, i = 1, 200)])) error stop 'one thread'

    !$omp target map(from: seen)
    !$omp parallel do
    do i = 1, 200
      if (i == 9) next = 900
    end do
    seen = next
    !$omp end target
    if (seen /= 900) error stop 'read later in the region'
  end subroutine

  subroutine concurrent_loops
    real(8) :: t, start, work(2)
    integer :: i, found
    do concurrent (i = 1:n)
      call square(x(i), t)
      y(i) = log(t)
      y(i) = exp(y(i)) / sqrt(t)
    end do
    call check('a local temporary')

    do concurrent (i = 1:n)
      in_module = x(i)
      y(i) = log(in_module)
      y(i) = exp(y(i)) + in_module - x(i)
    end do
    call check('a temporary in a module')

    do concurrent (i = 5:5)
      t = x(i)
      y(i) = t
    end do
    if (t /= 5) error stop 'the value that one iteration leaves'

    found = 0
    do concurrent (i = 1:n)
      call note_if(x(i) == 1234, i, found)
    end do
    if (found /= 1234) error stop 'the value that one call leaves'

    start = 1
    work = 2
    do concurrent (i = 1:n) local_init(start, work)
      start = start * x(i)
      work(1) = work(1) + start
      y(i) = work(1) - work(2)
    end do
    call check('local_init')
    if (start /= 1 .or. any(work /= 2)) error stop 'local_init changed its original'
  end subroutine
end program
