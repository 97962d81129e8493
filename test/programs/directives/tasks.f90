! Task reductions, depend objects, iterators in `depend`, and `affinity`.
program tasks
  use omp_lib
  implicit none
  call reductions
  call dependences
contains
  subroutine reductions
    integer :: i, total, most(3)
    real, allocatable :: sums(:)
    total = 5
    most = 7
    sums = [0, 0]
    !$omp parallel num_threads(3)
    !$omp single
    !$omp taskgroup task_reduction(+: total, sums) task_reduction(max: most)
    do i = 1, 20
      !$omp task in_reduction(+: total, sums) in_reduction(max: most) firstprivate(i) affinity(most)
      total = total + i
      sums = sums + [1, 2]
      most = max(most, [i, -i, 8])
      call add_one(total)
      !$omp end task
    end do
    !$omp target in_reduction(+: total) nowait
    total = total + 1000
    !$omp end target
    !$omp end taskgroup
    !$omp end single
    !$omp end parallel
    if (total /= 1235 .or. any(sums /= [20, 40]) .or. any(most /= [20, 7, 8])) error stop 1

    total = 0
    !$omp target parallel reduction(task, +: total) num_threads(4)
    !$omp masked
    !$omp taskloop in_reduction(+: total)
    do i = 1, 100
      total = total + i
    end do
    !$omp end masked
    !$omp end target parallel
    if (total /= 5050) error stop 2

    total = 0
    !$omp target parallel reduction(task, +: total) num_threads(4)
    !$omp masked
    do i = 1, 100
      !$omp task shared(total)
      !$omp task in_reduction(+: total)
      total = total + 1
      !$omp end task
      !$omp end task
      total = total + 2
    end do
    !$omp end masked
    !$omp end target parallel
    if (total /= 300) error stop 'a task inside another task'
  end subroutine

  subroutine add_one(total)
    integer :: total
    !$omp task in_reduction(+: total)
    total = total + 1
    !$omp end task
  end subroutine

  subroutine dependences
    integer :: i, a(6), total
    integer, allocatable :: b(:)
    integer(omp_depend_kind) :: object
    a = 0
    b = [0, 0]
    !$omp parallel num_threads(2)
    !$omp single
    do i = 1, 6
      !$omp task depend(out: a(i)) firstprivate(i)
      call dawdle
      a(i) = i
      !$omp end task
    end do
    !$omp task depend(iterator(i = 2:6:2), in: a(i - 1), a(i))
    total = sum(a)
    !$omp end task

    !$omp depobj(object) depend(inout: b)
    !$omp task depend(out: b)
    call dawdle
    b = 1
    !$omp end task
    !$omp target depend(depobj: object) nowait
    b = b + 1
    !$omp end target
    !$omp depobj(object) update(in)
    !$omp task depend(inout: b)
    call dawdle
    b = b * 5
    !$omp end task
    !$omp taskwait depend(depobj: object)
    if (any(b /= 10)) error stop 3
    !$omp depobj(object) destroy
    !$omp end single
    !$omp end parallel
    if (total /= 21) error stop 4

    !$omp target parallel map(a, total) num_threads(2)
    !$omp single
    !$omp task depend(out: total)
    total = 2
    !$omp end task
    !$omp depobj(object) depend(in: total)
    !$omp task depend(depobj: object)
    total = total * 3
    !$omp end task
    !$omp taskwait depend(in: total)
    a = total
    !$omp end single
    !$omp end target parallel
    if (any(a /= 6)) error stop 5
  end subroutine

  subroutine dawdle
    real(8) :: start
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.01)
    end do
  end subroutine
end program
