#!/usr/bin/env bash
# is_device_ptr of a c_ptr works under unified shared memory too.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

ferry-fc -O2 -fopenmp-force-usm --offload-arch=cpu "$PROGRAMS/fortran/scalars.f90" -o scalars
OMP_TARGET_OFFLOAD=mandatory succeeds ./scalars
