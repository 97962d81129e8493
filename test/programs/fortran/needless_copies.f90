! Arrays that an internal procedure has from its host, named again by a construct around a region;
! and scalars of a common block, which Flang passes by value though a clause names a part of them.
! FLAGS: -O0
! ARCHS: cpu,sim-nvidia
! DEVICES: cpu sim:h100
program needless_copies
  call outer
  call in_common
end program

subroutine in_common
  complex :: z
  integer :: count, seen
  common /state/ z, count
  z = 0
  count = 1
  !$omp target map(z%im, count)
  z%im = 2
  count = 2
  !$omp end target
  !$omp target firstprivate(count) map(from: seen)
  seen = count
  !$omp end target
  if (z /= (0, 2) .or. seen /= 2) error stop 5
end subroutine

subroutine outer
  implicit none
  integer :: by_threads(4), by_task(-1:2), on_device(-1:2)
  character(2) :: strings(2:3)
  by_threads = 0
  by_task = 0
  on_device = 0
  strings = 'aa'
  call send(on_device, strings)
  call inner
  call fetch(on_device, strings)
  if (any(by_threads /= 1)) error stop 1
  if (any(by_task /= 2)) error stop 2
  if (any(on_device /= 3) .or. any(strings /= 'bb')) error stop 3
contains
  subroutine send(numbers, words)
    integer :: numbers(4)
    character(2) :: words(2)
    !$omp target enter data map(to: numbers, words)
  end subroutine

  subroutine fetch(numbers, words)
    integer :: numbers(4)
    character(2) :: words(2)
    !$omp target exit data map(from: numbers, words)
  end subroutine

  subroutine inner
    integer :: i
    if (any([by_threads, by_task, on_device] /= 0) .or. any(strings /= 'aa')) error stop 4
    !$omp parallel num_threads(1) shared(by_threads)
    !$omp target
    by_threads = 1
    !$omp end target
    !$omp task shared(by_task)
    !$omp target parallel do
    do i = -1, 2
      by_task(i) = 2
    end do
    !$omp end task
    !$omp end parallel

    !$omp target data use_device_addr(on_device, strings)
    !$omp target parallel do has_device_addr(on_device, strings)
    do i = -1, 2
      on_device(i) = 3
      if (i > 0) strings(i + 1) = 'bb'
    end do
    !$omp end target data
  end subroutine
end subroutine
