# shellcheck shell=bash
# For the tests of MPI: its wrappers call Ferry, and its ranks use shared memory and loopback only,
# on a machine that may have fewer cores than ranks.
command -v mpirun.openmpi >/dev/null || skip "Open MPI is not installed"
export XDG_CACHE_HOME=$PWD/cache OMPI_CC=ferry-cc OMPI_FC=ferry-fc MPICH_FC=ferry-fc
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated \
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none \
  OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1 OMP_TARGET_OFFLOAD=mandatory

# Each takes the number of ranks, and a command.
run_openmpi() { mpirun.openmpi --oversubscribe --bind-to none -n "$@"; }
run_mpich() { UCX_TLS=self,posix mpirun.mpich -launcher fork -localhost 127.0.0.1 -n "$@"; }
