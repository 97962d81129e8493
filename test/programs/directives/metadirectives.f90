! A metadirective chooses by the device, the enclosing constructs and conditions.
! FLAGS: -fopenmp-version=52
program metadirectives
  use omp_lib
  implicit none
  call by_condition(.true.)
  call by_condition(.false.)
  call by_device(.true.)
  call by_device(.false.)
  call by_construct_and_score
contains
  subroutine by_condition(wanted)
    logical :: wanted, inside(8)
    integer :: i, levels(8), count
    !$omp metadirective when(user={condition(wanted)}: parallel do num_threads(2)) otherwise()
    outer: do i = 1, 8
      levels(i) = omp_get_level()
      if (i > 4) go to 10
      if (i > 2) cycle outer
10    continue
    end do outer
    if (any(levels /= merge(1, 0, wanted))) error stop 1
    !$omp metadirective when(user={condition(wanted)}: parallel do)
    do 20 i = 1, 8
      inside(i) = omp_get_level() == 1
20  continue
    if (any(inside .neqv. wanted)) error stop 2
    count = 0
    !$omp begin metadirective when(user={condition(wanted)}: parallel num_threads(3))
    !$omp metadirective when(construct={parallel}: atomic update)
    count = count + 1
    !$omp end metadirective
    if (count /= merge(3, 1, wanted)) error stop 3
    !$omp metadirective when(user={condition(wanted)}: target teams distribute num_teams(3)) &
    !$omp   otherwise(target teams distribute num_teams(2))
    do i = 1, 8
      levels(i) = omp_get_num_teams()
    end do
    if (any(levels /= merge(3, 2, wanted))) error stop 7
  end subroutine

  subroutine by_device(offload)
    logical :: offload
    integer :: i, teams(40), on_host, on_gpu, asked
    !$omp target map(from: teams) if(offload)
    !$omp metadirective when(device={kind(nohost)}: teams distribute parallel do num_teams(2)) &
    !$omp   otherwise(parallel do)
    do i = 1, 40
      teams(i) = omp_get_num_teams()
    end do
    !$omp end target
    if (any(teams /= merge(2, 1, offload))) error stop 4

    !$omp target map(from: on_host, on_gpu) if(offload)
    !$omp begin metadirective when(device={kind(host)}: parallel num_threads(1))
    on_host = omp_get_level()
    !$omp end metadirective
    !$omp begin metadirective when(device={arch("nvptx")}: parallel num_threads(1)) &
    !$omp   when(device={arch(amdgcn)}: parallel num_threads(1))
    on_gpu = omp_get_level()
    !$omp end metadirective
    !$omp end target
    !$omp metadirective when(target_device={kind(gpu)}, user={condition(offload)}: parallel num_threads(1))
    block
      asked = omp_get_level()
    end block
    if (on_host /= merge(0, 1, offload) .or. on_gpu /= asked) error stop 5
  end subroutine

  subroutine by_construct_and_score
    integer :: threads
    !$omp begin metadirective when(user={condition(score(1): .true.)}: parallel num_threads(2)) &
    !$omp   when(implementation={vendor(score(9): llvm)}: parallel num_threads(3)) &
    !$omp   when(construct={parallel}: parallel num_threads(4))
    !$omp single
    threads = omp_get_num_threads()
    !$omp end single
    !$omp end metadirective
    if (threads /= 3) error stop 6
  end subroutine
end program
