! Each intrinsic gives in a kernel what Flang's own runtime gives on the host.
module intrinsics
  implicit none
  integer, parameter :: slots = 64
contains
  subroutine reductions(m, dim, r)
    !$omp declare target
    real(8), intent(in) :: m(:, :)
    integer, intent(in) :: dim
    real(8), intent(inout) :: r(:)
    integer :: k(4)
    k = int(m(:, 2))
    r(1:6) = [sum(m), product(m(:, 1)), maxval(m), minval(m, m > 3), norm2(m), &
              dot_product(m(:, 1), m(2, :))]
    r(7:10) = matmul(m, m(:, 1))
    r(11:14) = sum(m, dim) + maxval(m, dim) * product(m, dim, m < 4) - minval(m, dim)
    r(15:18) = norm2(m, dim) + count(m > 5, dim) + 10 * maxloc(m, dim) + 100 * minloc(m, dim)
    r(19:22) = merge(1, 0, any(m > 9, dim)) + merge(2, 0, all(m > 1, dim))
    r(23:24) = maxloc(m, back=.true.) + 10 * findloc(m, m(3, 2)) + 100 * minloc(m)
    r(25:28) = [iall(k), iany(k), iparity(k), findloc(k, k(3), 1)]
    r(29) = sum(matmul(transpose(m), m)) + size(m, dim) + merge(1, 0, parity(m > 4))
  end subroutine

  subroutine rearrangements(m, dim, r)
    !$omp declare target
    real(8), intent(in) :: m(:, :)
    integer, intent(in) :: dim
    real(8), intent(inout) :: r(:)
    r(1:16) = pack(m, m > 4, reshape(m, [16]))
    r(17:32) = reshape(spread(m(:, 1), dim, 4) + cshift(m, 1, dim) + eoshift(m, -1), [16])
    r(33:48) = reshape(unpack(r(1:16), m > 6, m) + reshape(m(:, 1), [4, 4], [1d0], [2, 1]), [16])
    r(49:50) = transfer(transfer(m(1, 1:2), [0_1]), r)
  end subroutine

  subroutine scalars(x, k, r)
    !$omp declare target
    real(8), intent(in) :: x
    integer, intent(in) :: k
    real(8), intent(inout) :: r(:)
    complex(8) :: z(6)
    r(1:5) = [mod(7 * x, 3d0), modulo(-7 * x, 3d0), fraction(x), spacing(x) * 1d15, scale(x, k)]
    r(6:9) = [real(exponent(x), 8), set_exponent(x, k), rrspacing(x), nearest(x, -1d0)]
    r(10:14) = [erfc_scaled(x), erfc_scaled(9 * x), x**k, x**x, real(mod(real(x), 0.3), 8)]
    z(1) = cmplx(x, k, 8)
    z(2:) = [z(1) / sqrt(x), z(1) / conjg(z(1)), z(1)**(-k), sqrt(z(1)), rotated(z(1))]
    r(15:26) = [real(z), aimag(z)]
    r(27:28) = [abs(z(1)), real(abs(exp(cmplx(x, 1)) * cmplx(1, x)**k), 8)]
  end subroutine

  complex(8) function rotated(z)
    !$omp declare target
    complex(8), value :: z
    rotated = z * (0, 1)
  end function

  subroutine characters(word, text, r)
    !$omp declare target
    character(*), intent(in) :: word
    character(*), intent(out) :: text
    real(8), intent(inout) :: r(:)
    character(:), allocatable :: grown
    grown = trim(adjustl(word))
    grown = grown // repeat('!', len(grown))
    text = adjustr(word) // grown
    r(1:5) = [index(text, 'rr'), index(text, 'rr', .true.), scan(text, 'y!'), verify(text, ' '), &
              len_trim(text)]
    r(6:7) = merge(1, 0, [word < text, grown == 'ferry!!!!!  '])
  end subroutine

  subroutine evaluate(m, dim, word, text, r)
    !$omp declare target
    real(8), intent(in) :: m(4, 4)
    integer, intent(in) :: dim
    character(*), intent(in) :: word
    character(*), intent(out) :: text
    real(8), intent(out) :: r(slots, 4)
    r = 0
    call reductions(m, dim, r(:, 1))
    call rearrangements(m, dim, r(:, 2))
    call scalars(m(1, 1), dim + 1, r(:, 3))
    call characters(word, text, r(:, 4))
  end subroutine
end module

program check_intrinsics
  use intrinsics
  implicit none
  real(8) :: m(4, 4), host(slots, 4), device(slots, 4)
  character(9) :: word = '  ferry'
  character(24) :: host_text, device_text
  integer :: i, dim

  m = reshape([(mod(7 * i, 11) + 0.25d0, i = 1, 16)], [4, 4])
  do dim = 1, 2
    call evaluate(m, dim, word, host_text, host)
    !$omp target map(to: m, word) map(from: device, device_text)
    call evaluate(m, dim, word, device_text, device)
    !$omp end target
    if (device_text /= host_text) error stop 'characters'
    if (all(abs(device - host) <= 1d-6 * abs(host))) cycle
    print *, 'wrong at', findloc(abs(device - host) <= 1d-6 * abs(host), .false.)
    error stop
  end do
end program
