! Reductions of arrays whose size is not a constant, in each kind of construct.
! FLAGS: -O2
! FLAGS: -O0
! SEEDS: 3
program unknown_size
  implicit none
  integer, parameter :: n = 2400
  real(8) :: grid(6, 40)
  real(4) :: line(12)
  integer :: length

  do length = 1, 4
    call allocatables(merge(4800, 5 * length**3, length == 4))
  end do
  line = 1
  call explicit_shape(line, 12)
  if (any(line /= 1 + 2 * n / 12)) error stop 'explicit shape'
  grid = 7
  call sections_of_an_array(grid(5:1:-2, 2:40:2))
  if (any(grid(1:5:2, 2:40:2) /= 7 + n / 60) .or. count(grid == 7) /= 180) error stop 'strides'
  call sections_of_an_array(grid(1:0, :))
  call teams_alone(3)
  call around_parallel(20)
  call one_team(10)
  call one_team(300)
  call in_each_team(30)
  call other_operators(4)
contains
  subroutine allocatables(m)
    integer, intent(in) :: m
    real(8), allocatable :: reals(:)
    complex(4), allocatable :: turns(:)
    integer(8), allocatable :: counts(:)
    real(8) :: wanted(0:m - 1), total
    integer :: i, k
    allocate(reals(0:m - 1), turns(m), counts(-1:m - 2))
    reals = 1; turns = 0; counts = 0; total = 0; wanted = 0
    !$omp target teams distribute parallel do reduction(+: reals, total, turns, counts) private(k)
    do i = 1, n
      k = mod(7 * i, m)
      reals(k) = 0.25d0 * i + reals(k) - i
      turns(k + 1) = turns(k + 1) - cmplx(i, -2 * i)
      counts(k - 1) = counts(k - 1) + i * 2_8**31
      total = total + 1
    end do
    do i = 1, n
      wanted(mod(7 * i, m)) = wanted(mod(7 * i, m)) + i
    end do
    if (any(reals /= 1 - 0.75d0 * wanted)) error stop 'reals'
    if (any(turns /= cmplx(-wanted, 2 * wanted))) error stop 'complex numbers'
    if (any(counts /= int(wanted, 8) * 2_8**31) .or. total /= n) error stop 'integers'
  end subroutine

  subroutine explicit_shape(a, m)
    integer :: m, i
    real(4) :: a(m)
    !$omp target teams distribute parallel do simd reduction(+: a) thread_limit(70)
    do i = 1, n
      a(mod(i, m) + 1) = a(mod(i, m) + 1) + 2d0
    end do
  end subroutine

  subroutine sections_of_an_array(a)
    real(8) :: a(:, :)
    integer :: i
    !$omp target teams distribute parallel do reduction(+: a)
    do i = 1, n
      if (size(a) > 0) a(mod(i, 3) + 1, mod(i, 20) + 1) = a(mod(i, 3) + 1, mod(i, 20) + 1) + 1
    end do
  end subroutine

  subroutine teams_alone(m)
    integer :: m, i, k
    real(8) :: a(m), x(m)
    a = 0; x = [(k, k = 1, m)]
    !$omp target teams distribute reduction(+: a)
    do i = 1, 300
      a = a + 2 * x
    end do
    if (any(a /= 600 * x)) error stop 'teams alone'
  end subroutine

  subroutine around_parallel(m)
    integer :: m, row, i, counts(m)
    real(8) :: a(m)
    a = 0; counts = 0
    !$omp target teams distribute reduction(+: a, counts) thread_limit(70)
    do row = 1, 5
      a(row) = a(row) + 0.5d0
      !$omp parallel do reduction(+: a, counts)
      do i = 1, 10 * m
        a(mod(i, m) + 1) = a(mod(i, m) + 1) + row
        counts(mod(i, m) + 1) = counts(mod(i, m) + 1) + 1
      end do
    end do
    if (any(a(:5) /= 150.5d0) .or. any(a(6:) /= 150) .or. any(counts /= 50)) error stop 'around'
  end subroutine

  subroutine one_team(m)
    integer :: m, i
    real(8) :: a(m), seen
    a = 0
    !$omp target parallel do reduction(+: a)
    do i = 1, n
      a(mod(i, m) + 1) = a(mod(i, m) + 1) + 1
    end do
    !$omp target map(from: seen)
    !$omp parallel reduction(+: a) num_threads(2)
    a = a + 1
    !$omp end parallel
    !$omp parallel
    !$omp sections reduction(+: a)
    a(1) = a(1) + 10
    !$omp section
    a(1) = a(1) + 20
    !$omp end sections
    !$omp single
    seen = a(1)
    !$omp end single
    !$omp end parallel
    !$omp end target
    if (seen /= n / m + 32 .or. any(a(2:) /= n / m + 2)) error stop 'one team'
  end subroutine

  subroutine in_each_team(m)
    integer :: m, row, i
    real(8) :: part(m), totals(4)
    !$omp target teams distribute private(part) num_teams(2)
    do row = 1, 4
      part = row
      !$omp parallel do reduction(+: part)
      do i = 1, 300
        part(mod(i, m) + 1) = part(mod(i, m) + 1) + 1
      end do
      totals(row) = sum(part)
    end do
    if (any(totals /= [(300 + m * row, row = 1, 4)])) error stop 'in each team'
  end subroutine

  subroutine other_operators(m)
    integer :: m, i, bits(m)
    real(8) :: most(m)
    real(4) :: least(m)
    most = 0; bits = 0; least = -18.5
    !$omp target teams distribute parallel do reduction(max: most) reduction(ior: bits) &
    !$omp reduction(min: least)
    do i = 1, 20
      most(mod(i, m) + 1) = max(most(mod(i, m) + 1), real(i, 8))
      if (least(mod(i, m) + 1) > -i) least(mod(i, m) + 1) = -i
      bits = ior(bits, 2**i)
    end do
    if (any(most /= [20, 17, 18, 19]) .or. any(bits /= 2**21 - 2)) error stop 'other operators'
    if (any(least /= [-20.0, -18.5, -18.5, -19.0])) error stop 'a conditional update'
  end subroutine
end program
