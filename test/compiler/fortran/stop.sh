#!/usr/bin/env bash
# STOP and ERROR STOP in a kernel end the program once, with their code and after its output.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >stop.f90 <<'EOF'
n = command_argument_count()
print *, 'before'
!$omp target teams distribute parallel do
do i = 1, 300
  if (n == 0) stop 7
  if (n == 1) error stop 'no convergence'
  if (n == 2) stop 0, quiet=.true.
end do
print *, 'after'
end
EOF
ferry-fc -O2 --offload-arch=cpu,sim-nvidia stop.f90 -o stop
for device in cpu sim:h100; do
  export FERRY_DEVICES=$device
  status=0
  ./stop >output 2>&1 || status=$?
  ((status == 7)) || fail "status $status on $device"
  [[ $(<output) == $' before\nFortran STOP: code 7' ]] || fail "on $device: $(<output)"
  fails ./stop 1
  prints "Fortran ERROR STOP: no convergence"
  succeeds ./stop 1 2
  [[ $(<output) == ' before' ]] || fail "on $device: $(<output)"
done
