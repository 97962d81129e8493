! Nests that Flang cannot collapse, and other loop constructs that it refuses.
! FLAGS: -O2
! FLAGS: -O0
program loop_nests
  use omp_lib
  implicit none
  call nests(.true., 12)
  call nests(.false., 12)
  call refused_forms(12)

contains
  subroutine nests(on_device, n)
    logical :: on_device
    integer :: n, i, j, k, visits(12, 12), total, last, starts(13)
    visits = 0
    !$omp target teams distribute parallel do collapse(2) if(target: on_device)
    do j = n, 1, -1
      do i = j + 1, n
        visits(i, j) = visits(i, j) + 1
      end do
    end do
    !$omp target teams loop collapse(2) if(target: on_device)
    do 10 j = 1, n
      do 20 i = n - (n - j), 1, -1
        visits(i, j) = visits(i, j) + 1
20    continue
10  continue
    if (any(visits /= 1)) error stop 'triangles'

    total = 0
    !$omp target teams distribute parallel do collapse(3) reduction(+: total) if(target: on_device)
    do k = 1, n
      do j = 1, k
        do i = 1, 2 * j, 2
          total = total + 1
        end do
      end do
    end do
    if (total /= 364) error stop 'a tetrahedron'

    total = 0
    starts = [(i * i, i = 1, 13)]
    !$omp target parallel do collapse(3) reduction(+: total) if(target: on_device)
    do k = 1, n
      do j = k, k + 1
        do i = starts(k), starts(k + 1) - 1
          total = total + 1
        end do
      end do
    end do
    if (total /= 2 * 168) error stop 'a band'

    !$omp target teams distribute parallel do collapse(2) lastprivate(last, j) if(target: on_device)
    do j = 1, n
      do i = j + 2, n
        last = 100 * j + i
      end do
    end do
    if (last /= 1012 .or. j /= 13) error stop 'the last rows are empty'

    !$omp target parallel do collapse(2) private(k) if(target: on_device)
    do j = 1, n
      k = 2 * j
      do i = 1, n
        visits(i, j) = k + i
      end do
    end do
    if (any(visits /= reshape([((2 * j + i, i = 1, n), j = 1, n)], [n, n]))) error stop 'imperfect'
  end subroutine

  subroutine refused_forms(n)
    integer :: n, i, total, most, step, a(12)
    total = 0
    most = 0
    step = 2
    !$omp target parallel do thread_limit(3) reduction(-: total) reduction(max: most) &
    !$omp firstprivate(step)
    do i = 1, n
      total = total - step
      most = max(most, omp_get_num_threads())
    end do
    !$omp end target parallel do
    if (total /= -24 .or. most < 1 .or. most > 3) error stop 'thread_limit, or a - reduction'

    !$omp target parallel thread_limit(2) map(most, total)
    !$omp masked
    most = omp_get_thread_limit()
    !$omp end masked
    !$omp masked taskloop simd simdlen(4) firstprivate(step) lastprivate(total) num_tasks(3)
    do i = 1, n
      a(i) = i
      total = i * step
    end do
    !$omp end target parallel
    if (most /= 2 .or. sum(a) /= 78 .or. total /= 24) error stop 'taskloop simd'

    !$omp target teams num_teams(1) map(total)
    !$omp loop bind(thread) reduction(+: total)
    do i = 1, n
      total = total + i
    end do
    !$omp end target teams
    if (total /= 102) error stop 'a loop in teams that is bound to its thread'
  end subroutine
end program
