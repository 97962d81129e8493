#!/usr/bin/env bash
# Fortran can use MPI's module through other modules and by name, with or without its wrapper.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/runtime/interop/mpi.bash
source "$FERRY_SOURCE/test/runtime/interop/mpi.bash"

cat >world.f90 <<'EOF'
module world
  use mpi, only: MPI_Initialized, MPI_Get_version, MPI_VERSION
end module
EOF
cat >main.f90 <<'EOF'
use world
integer :: major, minor, error
logical :: started
call MPI_Initialized(started, error)
call MPI_Get_version(major, minor, error)
if (started .or. major /= MPI_VERSION) error stop
end
EOF
ferry-fc --offload-arch=cpu -c world.f90
mpif90.openmpi --offload-arch=cpu main.f90 world.o -o main
succeeds ./main
rm -r cache
succeeds ferry-fc --offload-arch=cpu -c main.f90

command -v mpif90.mpich >/dev/null || skip "MPICH is not installed"
mpif90.mpich --offload-arch=cpu world.f90 main.f90 -o main
succeeds ./main
