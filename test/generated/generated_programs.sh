#!/usr/bin/env bash
# Generated target regions give their serial result on cpu and sim.
#
#   generated_programs.sh [KIND [FIRST_SEED [COUNT]]]     FUZZ_FLAGS replaces -O2
#
# FUZZ_DEVICE=hsa or cuda runs them on that GPU of this machine instead.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

read -ra kinds <<<"${1:-nests data phases}"
first=${2:-1} count=${3:-24} batch=24
read -ra flags <<<"${FUZZ_FLAGS:--O2}"
here=$FERRY_SOURCE/test/generated
export OMP_TARGET_OFFLOAD=mandatory
failures=0 archs=cpu,sim
[[ -z ${FUZZ_DEVICE:-} ]] || archs=native

check_batch() {
  local kind=$1 seed=$2 size=$3 compiler=ferry-c++ source=regions.cpp limit=60 run device order one
  [[ $kind == data || $kind == phases ]] || compiler=ferry-cc source=regions.c
  [[ $kind != huge ]] || limit=900
  python3 -B "$here/generate.py" "$kind" "$seed" "$size" >"$source"
  "$compiler" "${flags[@]}" -w -I "$here" --offload-arch="$archs" "$source" -o regions
  local runs=(cpu sim:h100 sim:mi300x "sim:h100 $seed" "sim:mi300x $seed")
  [[ -z ${FUZZ_DEVICE:-} ]] || runs=("$FUZZ_DEVICE")
  for run in "${runs[@]}"; do
    read -r device order <<<"$run"
    [[ -z $order || $kind != huge ]] || continue # shuffled threads are too slow for those
    echo -n "$kind from $seed on $device${order:+, FERRY_SIM_SEED=$order}: "
    export FERRY_DEVICES=$device FERRY_SIM_SEED=$order
    timeout "$limit" ./regions 2>/dev/null && continue
    ((++failures))
    for ((one = seed; one < seed + size; one++)); do
      FERRY_SIM_TIMEOUT=1 timeout 20 ./regions "$one" >/dev/null || echo "seed $one failed with status $?"
    done
  done
}

for kind in "${kinds[@]}"; do
  for ((seed = first; seed < first + count; seed += batch)); do
    check_batch "$kind" "$seed" $((first + count - seed < batch ? first + count - seed : batch))
  done
done
((failures == 0)) || fail "$failures runs were wrong; 'generate.py KIND SEED 1' isolates a region"
