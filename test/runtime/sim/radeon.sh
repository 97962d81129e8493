#!/usr/bin/env bash
# The programs that depend most on the width of a wave build for a Radeon, and pass on its model.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

for program in constructs/exclusion.cpp constructs/team_code.cpp reductions/scalars.c \
  sim/warp_operations.c constructs/worksharing.f90; do
  compiler=ferry-cc
  [[ $program != *.cpp ]] || compiler=ferry-c++
  [[ $program != *.f90 ]] || compiler=ferry-fc
  succeeds "$compiler" -O2 --offload-arch=gfx1100,sim-radeon "$PROGRAMS/$program" -o program
  FERRY_DEVICES=sim:radeon OMP_TARGET_OFFLOAD=mandatory succeeds timeout 120 ./program
done
