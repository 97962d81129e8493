! `schedule`, `dist_schedule` and `nowait`, on a device and on the host.
! FLAGS: -O2
! FLAGS: -O0
! ENV: KMP_TEAMS_THREAD_LIMIT=6 OMP_WAIT_POLICY=passive KMP_WARNINGS=0
program loop_schedules
  use omp_lib
  implicit none
  integer, parameter :: n = 53
  call run(.true., 4)
  call run(.false., 4)

contains
  subroutine run(on_device, chunk)
    logical :: on_device
    integer :: chunk, i, thread(0:n - 1, 5), team(0:n - 1), threads, teams, total, flag, seen, next
    integer :: visits(0:n - 1)

    total = 0
    next = 0
    !$omp target map(threads, total, next) if(on_device)
    call omp_set_schedule(omp_sched_static, 5)
    !$omp parallel num_threads(3)
    !$omp masked
    threads = omp_get_num_threads()
    !$omp end masked
    !$omp do schedule(static, chunk) reduction(+: total)
    do i = 0, n - 1
      thread(i, 1) = omp_get_thread_num()
      total = total + i
    end do
    !$omp do schedule(static)
    do i = 0, n - 1
      thread(i, 2) = omp_get_thread_num()
    end do
    !$omp end do nowait
    !$omp do schedule(dynamic, chunk)
    do i = 0, n - 1
      thread(i, 3) = omp_get_thread_num()
    end do
    !$omp do schedule(runtime)
    do i = 0, n - 1
      thread(i, 4) = omp_get_thread_num()
    end do
    !$omp do schedule(guided)
    do i = 1, chunk - 9
      thread(i, 1) = -1
    end do
    !$omp do schedule(static, 1) ordered
    do i = 0, n - 1
      !$omp ordered
      thread(next, 5) = omp_get_thread_num()
      next = next + 1
      !$omp end ordered
    end do
    !$omp end parallel
    !$omp end target
    if (total /= n * (n - 1) / 2) error stop 'reduction'
    if (any(thread(:, 1) /= [(mod(i / chunk, threads), i = 0, n - 1)])) error stop 'static chunks'
    if (any(thread(1:, 2) < thread(:n - 2, 2)) .or. thread(n - 1, 2) /= threads - 1) &
      error stop 'static'
    if (any(thread(:, 3) /= [(thread(i / chunk * chunk, 3), i = 0, n - 1)])) error stop 'dynamic'
    if (any(thread(:, 4) /= [(mod(i / 5, threads), i = 0, n - 1)])) error stop 'runtime'
    if (any(thread(:, 5) /= [(mod(i, threads), i = 0, n - 1)])) error stop 'ordered'

    !$omp target teams distribute num_teams(3) dist_schedule(static, chunk) map(teams) &
    !$omp if(target: on_device)
    do i = 0, n - 1
      team(i) = omp_get_team_num()
      if (i == 0) teams = omp_get_num_teams()
    end do
    if (any(team /= [(mod(i / chunk, teams), i = 0, n - 1)])) error stop 'dist_schedule'

    total = 0
    visits = 0
    !$omp target teams distribute parallel do num_teams(2) thread_limit(3) num_threads(3) &
    !$omp dist_schedule(static, 12) schedule(static, 2) map(teams, threads) reduction(+: total) &
    !$omp if(target: on_device)
    do i = 0, n - 1
      team(i) = omp_get_team_num()
      thread(i, 1) = omp_get_thread_num()
      visits(i) = visits(i) + 1
      total = total + 1
      if (i == 0) teams = omp_get_num_teams()
      if (i == 0) threads = omp_get_num_threads()
    end do
    if (total /= n .or. any(visits /= 1)) error stop 'iterations were lost or repeated'
    if (any(team /= [(mod(i / 12, teams), i = 0, n - 1)])) error stop 'combined: teams'
    if (any(thread(:, 1) /= [(mod(mod(i, 12) / 2, threads), i = 0, n - 1)])) &
      error stop 'combined: threads'

    ! The first thread stays in the loop until the last, in another warp, has left it.
    flag = 0
    !$omp target parallel num_threads(65) map(flag) private(seen) if(target: on_device)
    !$omp do
    do i = 1, omp_get_num_threads()
      seen = 0
      do while (i == 1 .and. omp_get_num_threads() == 65 .and. seen == 0)
        !$omp atomic read
        seen = flag
      end do
    end do
    !$omp end do nowait
    if (omp_get_thread_num() == omp_get_num_threads() - 1) then
      !$omp atomic write
      flag = 1
    end if
    !$omp end target parallel
    if (flag /= 1) error stop 'nowait'
  end subroutine
end program
