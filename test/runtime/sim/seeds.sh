#!/usr/bin/env bash
# FERRY_SIM_SEED shuffles teams and threads repeatably, and enough for a race to show.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

ferry-cc -O2 --offload-arch=sim "$FERRY_SOURCE/test/runtime/sim/orders.c" -o orders

first_seen() { cut -d' ' -f"$1" "$2" | awk '!seen[$0]++'; }

for model in h100 mi300x; do
  export FERRY_DEVICES=sim:$model
  FERRY_SIM_SEED=1 ./orders arrivals >one
  FERRY_SIM_SEED=1 ./orders arrivals >one_again
  FERRY_SIM_SEED=2 ./orders arrivals >two
  [[ $(sort -u one | wc -l) == $((12 * 128)) ]] || fail "each thread should run once"
  cmp one one_again || fail "a seed should repeat"
  [[ $(first_seen 1 one) != "$(first_seen 1 two)" ]] || fail "seeds should differ in team order"
  [[ $(first_seen 2 one) != "$(first_seen 2 two)" ]] || fail "seeds should differ in thread order"

  succeeds ./orders missing_barrier
  prints right
  for race in missing_barrier lost_update; do
    for seed in {1..20}; do FERRY_SIM_SEED=$seed ./orders $race; done >output
    (($(grep -c wrong output) >= 4)) || fail "$race should show under several of 20 seeds"
  done
done

fails env FERRY_SIM_SEED=often ./orders arrivals
prints FERRY_SIM_SEED
