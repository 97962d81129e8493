#!/usr/bin/env bash
# `use mpi_f08` works, and checks its calls, with the system's Open MPI and MPICH, which gfortran built.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/runtime/interop/mpi.bash
source "$FERRY_SOURCE/test/runtime/interop/mpi.bash"

command -v mpif90.mpich >/dev/null || skip "MPICH is not installed"
cat >wrong.f90 <<'EOF'
use operations
call MPI_Barrier(0)
end
EOF
for mpi in openmpi mpich; do
  succeeds "mpif90.$mpi" -g --offload-arch=cpu "$FERRY_SOURCE/test/runtime/interop/mpi_f08.f90"
  never_prints .
  succeeds "run_$mpi" 2 ./a.out
  prints '^right$'
  fails "mpif90.$mpi" -fsyntax-only wrong.f90
  prints "wrong.f90:2:.*mpi_barrier"
done
