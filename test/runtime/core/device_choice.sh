#!/usr/bin/env bash
# FERRY_DEVICES, OpenMP's variables and an MPI launcher choose where regions run, and a fallback is announced.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
[[ ! -e /dev/kfd ]] || skip "this needs a machine with no AMD GPU"

cat >where.c <<'EOF'
#include <omp.h>
#include <stdio.h>
int main(int argc, char** argv) {
  int device = -1, teams = 0;
  if (argc > 1) omp_set_default_device(0);
#pragma omp target teams map(device, teams)
  if (omp_get_team_num() == 0 && !omp_is_initial_device())
    device = omp_get_device_num(), teams = omp_get_num_teams();
  printf("device %d of %d, %d teams\n", device, omp_get_num_devices(), teams);
}
EOF
succeeds ferry-cc --offload-arch=gfx942 where.c -o gpu_only
succeeds ferry-cc --offload-arch=gfx942,cpu,sim-nvidia where.c -o several

succeeds ./gpu_only
prints "^ferry: warning: no device for gfx942: .*; running on the host instead; .*FERRY_ADD_ARCH" \
  "^device -1 of 0"
OMP_TARGET_OFFLOAD=mandatory fails ./gpu_only
one_error
prints "no device for gfx942: .*OMP_TARGET_OFFLOAD is mandatory"
FERRY_DEVICES=cpu fails ./gpu_only
prints "^where.c:6:1: error: .* has no code for device 0 .*--offload-arch=cpu"

succeeds ./several
prints "running on the cpu device instead$" "^device 0 of 1"
OMP_TARGET_OFFLOAD=disabled succeeds ./several
prints "^device -1 of 0"
FERRY_DEVICES=hsa fails ./several
prints "error: FERRY_DEVICES asks for hsa, but"

export FERRY_DEVICES=" CPU:2, Sim : h100 "
OMP_DEFAULT_DEVICE=2 OMP_NUM_TEAMS=2 OMP_NUM_TEAMS_DEV_2=5 succeeds ./several
prints "^device 2 of 3, 5 teams"
never_prints warning
OMP_DEFAULT_DEVICE=3 succeeds ./several
prints "^device -1 of 3"

for variable in OMPI_COMM_WORLD_LOCAL_RANK MPI_LOCALRANKID SLURM_LOCALID; do
  succeeds env "$variable=4" ./several
  prints "^device 1 of 3"
done
SLURM_LOCALID=1 succeeds ./several "the program chooses device 0"
prints "^device 0 of 3"
SLURM_LOCALID=1 OMP_DEFAULT_DEVICE=0 succeeds ./several
prints "^device 0 of 3"

FERRY_DEVICES=cude fails ./several
prints "error: FERRY_DEVICES .*'cude'; did you mean 'cuda'"
FERRY_DEVICES=sim:mi300b:2 fails ./several
prints "error: FERRY_DEVICES .*'mi300b'; did you mean 'mi300[ax]'"
FERRY_DEVICES=cpu:0 fails ./several
prints "error: FERRY_DEVICES has 'cpu:0'; the number of devices must be"
