! Products over real arrays whose size is not a constant.
! FLAGS: -O2
! FLAGS: -O0
! SEEDS: 3
program unknown_size_products
  use, intrinsic :: ieee_arithmetic
  implicit none

  call exact(3)
  call exact(4500)
  call rounded(5)
  call special_values(8)
  call one_team(4)
  call one_team(300)
contains
  ! 3**33 needs all 53 bits.
  subroutine exact(m)
    integer :: m, i, k
    real(8) :: powers(m), mixed(m)
    real(4) :: small(m)
    powers = 1; mixed = 7; small = 1
    !$omp target teams distribute parallel do reduction(*: powers, mixed, small) private(k)
    do i = 0, 33 * 30 - 1
      if (mod(i, 10) /= 0) cycle
      k = 1 + mod(i / 10, 3) * (m - 1) / 2
      powers(k) = -3 * powers(k)
      if (i < 450) mixed(k) = mixed(k) * (i / 30 + 1) / 1024
      if (i < 300) small(k) = small(k) * 2.5d0
    end do
    do k = 1, m
      if (k == 1 .or. k == (m + 1) / 2 .or. k == m) then
        if (powers(k) /= -5559060566555523d0) error stop 'powers'
        if (mixed(k) /= scale(7 * 1307674368000d0, -150)) error stop 'a factorial'
        if (small(k) /= 9765625.0 / 1024) error stop 'single precision'
      else if (powers(k) /= 1 .or. mixed(k) /= 7 .or. small(k) /= 1) then
        error stop 'an element with no factor'
      end if
    end do
  end subroutine

  ! The factors telescope, but each is rounded.
  subroutine rounded(m)
    integer :: m, i, k
    real(8) :: a(m)
    a = [(k, k = 1, m)]
    !$omp target teams distribute parallel do reduction(*: a)
    do i = 1, 999
      a = a * (1 + 1d0 / i)
    end do
    if (any(abs(a / [(1000 * k, k = 1, m)] - 1) > 1d-13)) error stop 'rounded factors'
  end subroutine

  subroutine special_values(m)
    integer :: m, i
    real(8) :: a(m), factors(8, 2), infinity, nan
    infinity = ieee_value(a(1), ieee_positive_inf)
    nan = ieee_value(a(1), ieee_quiet_nan)
    factors(:, 1) = [0d0, infinity, infinity, nan, 1d300, 1d-300, 2d0**1000, tiny(1d0)]
    factors(:, 2) = [-3d0, -3d0, 0d0, 3d0, 1d300, -1d-300, scale(3 * tiny(1d0), -52), 0.375d0]
    a = 1
    !$omp target teams distribute parallel do reduction(*: a)
    do i = 1, 2
      a = a * factors(:, i)
    end do
    if (ieee_class(a(1)) /= ieee_negative_zero .or. a(2) /= -infinity) error stop 'signs'
    if (.not. all(ieee_is_nan(a(3:4)))) error stop 'not a number'
    if (a(5) /= infinity .or. ieee_class(a(6)) /= ieee_negative_zero) error stop 'out of range'
    if (a(7) /= scale(3d0, -74) .or. a(8) /= 0.375d0 * tiny(1d0)) error stop 'subnormal numbers'
  end subroutine

  subroutine one_team(m)
    integer :: m, i
    real(4) :: a(m)
    a = 2
    !$omp target parallel do reduction(*: a)
    do i = 1, 5 * m
      a(mod(i, m) + 1) = a(mod(i, m) + 1) * 3
    end do
    !$omp target parallel reduction(*: a) num_threads(1)
    a = a / 4
    !$omp end target parallel
    if (any(a /= 121.5)) error stop 'one team'
  end subroutine
end program
