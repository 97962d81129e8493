! Each lane of a simd loop has its own private arrays, though Flang makes one for them all.
! FLAGS: -O2
! FLAGS: -O3
program simd_privates
  implicit none
  integer, parameter :: n = 90
  integer :: side

  do side = 0, 1
    call reductions(3, side == 0)
    call scratch_arrays(4, side == 0)
  end do
contains
  subroutine reductions(m, offload)
    integer :: m, i, row, fixed(3), any_size(m), sums(4), line(n + 1)
    logical :: offload
    fixed = 0; any_size = 0; line = 0
    !$omp target simd reduction(+: fixed) if(target: offload)
    do i = 1, n
      fixed(mod(i, m) + 1) = fixed(mod(i, m) + 1) + 1
    end do
    if (any(fixed /= n / m)) error stop 'simd alone'
    !$omp target teams distribute parallel do simd reduction(+: any_size) if(target: offload)
    do i = 1, n
      any_size(mod(i, m) + 1) = any_size(mod(i, m) + 1) + 1
    end do
    if (any(any_size /= n / m)) error stop 'combined'
    !$omp target simd reduction(+: line) if(target: offload)
    do i = 1, n
      line(i + 1) = line(i + 1) + 1
      line(i + mod(m, 3)) = line(i + mod(m, 3)) + 1
    end do
    if (sum(line) /= 2 * n) error stop 'neighbours'
    !$omp target teams distribute parallel do private(fixed) if(target: offload)
    do row = 1, 4
      fixed = 0
      !$omp simd reduction(+: fixed)
      do i = 1, n
        fixed(mod(i, m) + 1) = fixed(mod(i, m) + 1) + row
      end do
      sums(row) = sum(fixed)
    end do
    if (any(sums /= n * [1, 2, 3, 4])) error stop 'inner loop'
  end subroutine

  subroutine scratch_arrays(m, offload)
    integer :: m, i, fixed(4), any_size(m), got(n)
    logical :: offload
    !$omp target simd private(fixed) if(target: offload)
    do i = 1, n
      fixed(mod(i, m) + 1) = i
      fixed(mod(i + 1, m) + 1) = -i
      got(i) = fixed(mod(i + 4, m) + 1)
    end do
    if (any(got /= [(i, i = 1, n)])) error stop 'private'
    got = 0
    !$omp target simd private(any_size) if(target: offload)
    do i = 1, n
      any_size(mod(i, m) + 1) = i
      any_size(mod(i + 1, m) + 1) = -i
      got(i) = any_size(mod(i + 4, m) + 1)
    end do
    if (any(got /= [(i, i = 1, n)])) error stop 'private, of any size'
  end subroutine
end program
