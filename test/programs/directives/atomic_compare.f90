! Every form of `atomic compare`, under contention.
program atomic_compare
  implicit none
  integer :: i, counter, old, seen, winners, slots(3)
  integer(8) :: least
  real(8) :: most, now
  logical :: taken, won

  counter = 0; winners = 0; least = 1000; most = 0; taken = .false.; slots = 0
  !$omp target teams distribute parallel do map(counter, least, most, taken, slots) &
  !$omp   reduction(+: winners) private(old, seen, won, now)
  do i = 1, 200
    seen = 0
    do
      old = seen
      !$omp atomic compare capture
      if (counter == old) then
        counter = old + 1
      else
        seen = counter
      end if
      !$omp end atomic
      if (seen == old) exit
    end do
    !$omp atomic compare seq_cst
    if (i + 4 < least) least = i + 4
    !$omp atomic compare capture weak
    if (most < i) most = i
    now = most
    !$omp end atomic
    if (now < i) winners = winners + 1000
    !$omp atomic compare capture fail(relaxed)
    won = taken .eqv. .false.
    if (won) taken = .true.
    !$omp end atomic
    if (won) winners = winners + 1
    !$omp atomic compare capture
    old = slots(mod(i, 3) + 1)
    if (slots(mod(i, 3) + 1) == 0) slots(mod(i,3)+1) = i
    !$omp end atomic
    if (old == 0) winners = winners + 1
  end do
  if (counter /= 200 .or. least /= 5 .or. most /= 200 .or. winners /= 4) error stop 1

  !$omp atomic compare
  if (counter == 200.5) counter = 0
  if (counter /= 200) error stop 2
end program
