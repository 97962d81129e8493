#!/usr/bin/env bash
# The kernels of bench/suite, in their fast shapes, give their serial results on both simulated GPUs.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

suite=$FERRY_SOURCE/bench/suite
ferry-c++ -std=c++20 -O1 --offload-arch=sim -c "$suite/main.cpp"
ferry-cc -O3 --offload-arch=sim -c "$suite/openmp_data.c"
for language in c f90; do
  compiler=$([[ $language == c ]] && echo ferry-cc || echo ferry-fc)
  "$compiler" -O3 --offload-arch=sim -c "$suite"/{openmp,applications}.$language
  ferry-fc main.o openmp_data.o openmp.o applications.o -lstdc++ -o suite
  for model in h100 mi300x; do
    succeeds env OMP_TARGET_OFFLOAD=mandatory FERRY_DEVICES=sim:$model FERRY_SIM_SEED=1 ./suite small
  done
done
