#!/usr/bin/env bash
# What Flang drops of a loop gets a warning where the program could tell, and only there.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

cat >index.F90 <<'EOF'
integer :: i, last, cells(9)
!$omp target map(from: last)
!$omp loop
do i = 1, 9
  cells(i) = i
end do
BETWEEN
last = i
!$omp end target
end
EOF
succeeds ferry-fc -c --offload-arch=cpu -DBETWEEN= index.F90
prints "index.F90:8:[0-9]+: warning: .*'i' its last value"
succeeds ferry-fc -c --offload-arch=cpu -DBETWEEN=i=10 index.F90
never_prints "last value"

cat >chunks.F90 <<'EOF'
use omp_lib
integer :: i, owners(9)
!$omp target teams distribute dist_schedule(static, CHUNK)
do i = 1, 9
  owners(i) = OWNER
end do
end
EOF
succeeds ferry-fc -c --offload-arch=sim-nvidia -DCHUNK=3 '-DOWNER=omp_get_team_num()' chunks.F90
prints "chunks.F90:5:[0-9]+: warning: .*chunk size"
succeeds ferry-fc -c --offload-arch=sim-nvidia -DCHUNK=1 '-DOWNER=omp_get_team_num()' chunks.F90
never_prints "chunk size"
succeeds ferry-fc -c --offload-arch=sim-nvidia -DCHUNK=3 -DOWNER=i chunks.F90
never_prints "chunk size"
