#!/usr/bin/env bash
# The memory mode follows from the model, HSA_XNACK, the image's xnack feature and `requires`.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

cat >mode.c <<'END'
#include <stdint.h>
#include <stdio.h>
int main(void) {
  int data[1] = {1};
  uintptr_t address = 0;
#pragma omp target map(tofrom : data) map(from : address)
  address = (uintptr_t)data, data[0]++;
  puts(data[0] != 2 ? "wrong" : address == (uintptr_t)data ? "zero-copy" : "copy");
}
END
for feature in :xnack- "" :xnack+; do
  archs=sim-amd$feature
  [[ -n $feature ]] || archs=sim
  ferry-cc --offload-arch="$archs" mode.c -o "default$feature"
  ferry-cc --offload-arch="$archs" mode.c -o "usm$feature" -fopenmp-force-usm
done

# expect OUTCOME PROGRAM [VARIABLE=VALUE...]
expect() {
  case $1 in
    mismatch) fails env "${@:3}" "./$2" && prints "mismatch.*HSA_XNACK" ;;
    refusal) fails env "${@:3}" "./$2" && prints "error:.*XNACK" ;;
    warning) succeeds env "${@:3}" "./$2" && prints "^zero-copy$" "warning:.*XNACK" ;;
    *) succeeds env "${@:3}" "./$2" && prints "^$1$" && never_prints warning ;;
  esac
}

# row PROGRAM HSA_XNACK OUTCOME_FOR_XNACK- FOR_UNSPECIFIED FOR_XNACK+
row() {
  expect "$3" "$1:xnack-" HSA_XNACK="$2"
  expect "$4" "$1" HSA_XNACK="$2"
  expect "$5" "$1:xnack+" HSA_XNACK="$2"
}

export FERRY_DEVICES=sim:mi300a
row default 1 mismatch zero-copy zero-copy
row default 0 copy copy mismatch
row usm 1 mismatch zero-copy zero-copy
row usm 0 warning warning mismatch

export FERRY_DEVICES=sim:mi300x
expect copy default HSA_XNACK=1
expect zero-copy default HSA_XNACK=1 OMPX_APU_MAPS=1
expect zero-copy usm HSA_XNACK=1
expect refusal usm HSA_XNACK=0

export FERRY_DEVICES=sim:h100
expect copy default
expect zero-copy default OMPX_APU_MAPS=1
expect zero-copy usm
