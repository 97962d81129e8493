! `lastprivate`, `linear` and the index of a `loop`, on a device and on the host.
! FLAGS: -O2
! FLAGS: -O0
program loop_last_values
  implicit none
  call last_values(.true., 100)
  call last_values(.false., 100)
  call linear_variables(.true., 100)
  call linear_variables(.false., 100)

contains
  subroutine last_values(on_device, n)
    logical :: on_device
    integer :: n, i, j, last, pair(2), a(100), sized(n / 50)
    integer, allocatable :: grown(:)
    character(2) :: word
    allocate(grown(3))
    !$omp target teams distribute parallel do lastprivate(last, pair, i, word) if(target: on_device)
    do i = n, 2, -3
      last = 3 * i
      pair = [i, -i]
      word = merge('ab', 'cd', i == 4)
      if (i < 50) cycle
      a(i) = last
    end do
    if (last /= 12 .or. any(pair /= [4, -4]) .or. i /= 1 .or. word /= 'ab') error stop 'combined'

    !$omp target teams distribute collapse(2) lastprivate(last, grown, sized) num_teams(4) &
    !$omp if(target: on_device)
    do 10 j = 1, 3
    do 10 i = 1, n, 7
      last = 1000 * j + i
      grown = last
      sized = last
10  continue
    if (last /= 3099 .or. any(grown /= 3099) .or. any(sized /= 3099)) error stop 'distribute'

    !$omp target teams distribute parallel do simd lastprivate(last) if(target: on_device)
    do i = 1, n - 100
      last = i
    end do
    if (last /= 3099) error stop 'no iterations'

    !$omp target teams loop collapse(2) lastprivate(i, j) if(target: on_device)
    do j = 1, 2
      do i = 1, n / 2
        a(i + 50 * (j - 1)) = i
      end do
    end do
    if (i /= 51 .or. j /= 3) error stop 'teams loop'

    !$omp target map(from: last) if(on_device)
    !$omp loop bind(thread)
    do i = 1, n
      a(i) = i
    end do
    last = i
    !$omp end target
    if (last /= 101) error stop 'the index of a loop'

    last = 7
    !$omp target parallel do firstprivate(last) lastprivate(last) if(target: on_device)
    do i = 1, n
      if (i == n) last = last + 1
    end do
    if (last /= 8) error stop 'first and last'

    !$omp parallel loop
    do i = 1, n, 2
      a(i) = i
    end do
    if (i /= 101) error stop 'the index of a parallel loop'
  end subroutine

  subroutine linear_variables(on_device, n)
    logical :: on_device
    integer :: n, i, j, k, step, a(100)
    integer(8) :: wide
    k = 5
    wide = 2_8**40
    step = 3
    !$omp target parallel do linear(k: step) linear(wide: -1) if(target: on_device)
    do i = 2 * n, 1, -2
      a(i / 2) = k + int(wide - 2_8**40)
      k = k + step
      wide = wide - 1
    end do
    if (any(a /= [(5 + 2 * (n - i), i = 1, n)])) error stop 'linear'
    if (k /= 305 .or. wide /= 2_8**40 - 100) error stop 'linear: last value'

    k = 0
    !$omp target parallel do simd collapse(2) linear(k) if(target: on_device)
    do j = 1, 4
      do i = 1, n / 4
        k = k + 1
        a(k) = i + 25 * (j - 1)
      end do
    end do
    if (any(a /= [(i, i = 1, n)]) .or. k /= 100) error stop 'linear with simd'

    !$omp target simd linear(k: 2) linear(i) if(target: on_device)
    do i = 1, n
      a(i) = k
      k = k + 2
    end do
    if (any(a /= [(98 + 2 * j, j = 1, n)]) .or. k /= 300 .or. i /= 101) error stop 'simd'
  end subroutine
end program
