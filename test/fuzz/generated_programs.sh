#!/usr/bin/env bash
# Generated target regions give their serial result on cpu and sim.
#
#   generated_programs.sh [FIRST_SEED [COUNT [--huge]]]     FUZZ_FLAGS replaces -O2
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

first=${1:-1} count=${2:-24} batch=24 limit=${3:+900}
limit=${limit:-60}
read -ra flags <<<"${FUZZ_FLAGS:--O2}"
here=$FERRY_SOURCE/test/fuzz
export OMP_TARGET_OFFLOAD=mandatory

failures=0
for ((seed = first; seed < first + count; seed += batch)); do
  size=$((first + count - seed < batch ? first + count - seed : batch))
  python3 -B "$here/generate.py" "$seed" "$size" "${@:3}" >regions.c
  ferry-cc "${flags[@]}" -w -I "$here" --offload-arch=cpu,sim regions.c -o regions
  for run in cpu sim:h100 sim:mi300x "sim:h100 $seed" "sim:mi300x $seed"; do
    read -r device order <<<"$run"
    [[ -z $order || $# -lt 3 ]] || continue  # shuffled threads are too slow for huge loops
    echo -n "seeds from $seed on $device${order:+, FERRY_SIM_SEED=$order}: "
    export FERRY_DEVICES=$device FERRY_SIM_SEED=$order
    timeout "$limit" ./regions 2>/dev/null && continue
    ((++failures))
    for ((one = seed; one < seed + size; one++)); do
      FERRY_SIM_TIMEOUT=1 timeout 20 ./regions "$one" >/dev/null || echo "seed $one failed with status $?"
    done
  done
done
((failures == 0)) || fail "$failures runs were wrong; 'generate.py SEED 1' isolates a region"
