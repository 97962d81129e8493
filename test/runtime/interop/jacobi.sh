#!/usr/bin/env bash
# The Jacobi examples give one answer, in both languages and on 1, 2 and 4 ranks.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/runtime/interop/mpi.bash
source "$FERRY_SOURCE/test/runtime/interop/mpi.bash"

mpicc.openmpi -O2 --offload-arch=cpu,sim-nvidia "$FERRY_SOURCE/examples/jacobi/jacobi.c" -lm -o c
mpif90.openmpi -O2 --offload-arch=cpu "$FERRY_SOURCE/examples/jacobi/jacobi.f90" -o fortran

gives_the_answer() {
  FERRY_DEVICES=$1 succeeds run_openmpi "${@:2}"
  prints '^change 0.116109892315 checksum 11955316736832$'
}

for program in ./c ./fortran; do
  gives_the_answer cpu 1 "$program"
  gives_the_answer cpu:2 2 "$program" gpu-aware
  gives_the_answer cpu 4 "$program"
done
gives_the_answer sim 2 ./c
