#!/usr/bin/env bash
# The Jacobi examples give one answer, in both languages and on 1, 2 and 4 ranks.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

command -v mpirun.openmpi >/dev/null || skip "Open MPI is not installed"
export XDG_CACHE_HOME=$PWD/cache OMPI_CC=ferry-cc OMPI_FC=ferry-fc
mpicc.openmpi -O2 --offload-arch=cpu,sim-nvidia "$FERRY_SOURCE/examples/jacobi/jacobi.c" -lm -o c
mpif90.openmpi -O2 --offload-arch=cpu "$FERRY_SOURCE/examples/jacobi/jacobi.f90" -o fortran

# Shared memory and loopback only, on a machine that may have fewer cores than ranks.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated \
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none \
  OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1 OMP_TARGET_OFFLOAD=mandatory

gives_the_answer() {
  FERRY_DEVICES=$1 succeeds mpirun.openmpi --oversubscribe --bind-to none -n "${@:2}"
  prints '^change 0.116109892315 checksum 11955316736832$'
}

for program in ./c ./fortran; do
  gives_the_answer cpu 1 "$program"
  gives_the_answer cpu:2 2 "$program" gpu-aware
  gives_the_answer cpu 4 "$program"
done
gives_the_answer sim 2 ./c
