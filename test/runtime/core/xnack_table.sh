#!/usr/bin/env bash
# On an APU, the program's requirements, HSA_XNACK and the image's feature decide the memory mode.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >mode.c <<'EOF'
#include <stdio.h>
int main(void) {
  static int cell;
  size_t address = 0;
  puts("started");
#pragma omp target map(cell) map(from : address)
  address = (size_t)&cell, cell = 1;
  puts(address == (size_t)&cell ? "zero-copy" : "copy");
  return cell != 1;
}
EOF
features=(":xnack-" "" ":xnack+")
for feature in "${features[@]}"; do
  succeeds ferry-cc "--offload-arch=sim-amd$feature" mode.c -o "default$feature"
  succeeds ferry-cc "--offload-arch=sim-amd$feature" -fopenmp-force-usm mode.c -o "usm$feature"
done

# PROGRAM XNACK, then the outcome for each feature.
row() {
  local program=$1 xnack=$2 feature
  shift 2
  for feature in "${features[@]}"; do
    echo "$program$feature with HSA_XNACK=$xnack: $1"
    case $1 in
      mismatch)
        HSA_XNACK=$xnack fails "./$program$feature"
        one_error
        prints "image mismatch: .*or set HSA_XNACK=$((1 - xnack))"
        ;;
      warning)
        HSA_XNACK=$xnack succeeds "./$program$feature"
        prints "^zero-copy$" "^ferry: warning: .*requires unified_shared_memory.*HSA_XNACK"
        ;;
      *)
        HSA_XNACK=$xnack succeeds "./$program$feature"
        prints "^$1$"
        never_prints warning
        ;;
    esac
    shift
  done
}

export FERRY_DEVICES=sim:mi300a
row default 1 mismatch zero-copy zero-copy
row default 0 copy copy mismatch
row usm 1 mismatch zero-copy zero-copy
row usm 0 warning warning mismatch

# A discrete GPU copies unless it is asked not to, and cannot do without XNACK.
export FERRY_DEVICES=sim:mi300x
HSA_XNACK=1 succeeds ./default
prints "^copy$"
HSA_XNACK=1 OMPX_APU_MAPS=1 succeeds ./default
prints "^zero-copy$"
HSA_XNACK=0 OMPX_APU_MAPS=1 succeeds ./default
prints "^copy$" "warning: OMPX_APU_MAPS is set, but"
HSA_XNACK=0 fails ./usm
one_error
never_prints started
prints "requires unified_shared_memory, but .* cannot reach all host memory: .*HSA_XNACK"
HSA_XNACK=1 succeeds ./usm
prints "^zero-copy$"

# The NVIDIA model reaches host memory whenever it is asked to.
export FERRY_DEVICES=sim:h100
succeeds ferry-cc --offload-arch=sim-nvidia mode.c -o default
succeeds ferry-cc --offload-arch=sim-nvidia -fopenmp-force-usm mode.c -o usm
succeeds ./default
prints "^copy$"
OMPX_APU_MAPS=1 succeeds ./default
prints "^zero-copy$"
succeeds ./usm
prints "^zero-copy$"
