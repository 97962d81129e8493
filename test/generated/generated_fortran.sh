#!/usr/bin/env bash
# Generated Fortran prints on cpu and both simulators what it prints when built without OpenMP.
#
#   generated_fortran.sh [FIRST_SEED [COUNT]]     FUZZ_FLAGS replaces -O2
#
# FUZZ_DEVICE=hsa or cuda runs them on that GPU of this machine instead.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

first=${1:-1} count=${2:-40} batch=20
read -ra flags <<<"${FUZZ_FLAGS:--O2}"
export OMP_TARGET_OFFLOAD=mandatory
failures=0 archs=cpu,sim
[[ -z ${FUZZ_DEVICE:-} ]] || archs=native

report() {
  echo "$*"
  ((++failures))
}

check_batch() {
  local seed=$1 size=$2 device one
  python3 -B "$FERRY_SOURCE/test/generated/fortran.py" "$seed" "$size" >cases.f90
  "${FERRY_LLVM_ROOT:-/usr/lib/llvm-22}/bin/flang" -w cases.f90 -o serial
  ./serial >expected
  ferry-fc "${flags[@]}" -w --offload-arch="$archs" cases.f90 -o cases ||
    { report "seeds from $seed do not build" && return; }
  for device in ${FUZZ_DEVICE:-cpu sim:h100 sim:mi300x}; do
    export FERRY_DEVICES=$device
    timeout 60 ./cases 2>/dev/null | cmp -s - expected && continue
    report "seeds from $seed differ on $device"
    for ((one = seed; one < seed + size; one++)); do
      timeout 20 ./cases "$one" 2>&1 | diff - <(grep "^$one " expected) | grep '^[<>]' || true
    done
  done
}

for ((seed = first; seed < first + count; seed += batch)); do
  check_batch "$seed" $((first + count - seed < batch ? first + count - seed : batch))
done
((failures == 0)) || fail "$failures runs were wrong; 'fortran.py SEED 1' isolates a case"
