#!/usr/bin/env bash
# The simulator notices when the device runtime's reduction loses a barrier.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >sum.c <<'END'
int main(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 1000; i++) sum += i;
  return sum != 499500;
}
END

passes_under_every_seed() {
  local seed
  "$1" -O2 --offload-arch=sim-nvidia sum.c -o sum || fail "$1 should build the program"
  for seed in {1..20}; do FERRY_DEVICES=sim FERRY_SIM_SEED=$seed ./sum || return 1; done
}

passes_under_every_seed ferry-cc || fail "the reduction should be right as it is"

# A second installation, whose warps read each other's results without waiting for them.
mkdir -p broken/bin broken/lib/ferry
cp "$FERRY_BUILD/bin/ferry-cc" broken/bin
ln -s "$FERRY_BUILD"/lib/ferry/* broken/lib/ferry
rm broken/lib/ferry/devicert-nvptx.bc
sed '/record.copy(record.exchange + group.warp()/{n;/group.barrier();/d}' \
  "$FERRY_SOURCE/src/device/openmp/reduction.cpp" >reduction.cpp
! cmp -s reduction.cpp "$FERRY_SOURCE/src/device/openmp/reduction.cpp" || fail "no barrier was removed"
clang++-22 -std=c++20 -O1 --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx80 \
  --cuda-path=/nonexistent -nogpulib -nostdlibinc -fno-exceptions -fconvergent-functions \
  -I "$FERRY_SOURCE/src" -c -emit-llvm reduction.cpp -o reduction.bc
llvm-link-22 "$FERRY_BUILD/lib/ferry/devicert-nvptx.bc" --override reduction.bc \
  -o broken/lib/ferry/devicert-nvptx.bc

! passes_under_every_seed broken/bin/ferry-cc || fail "the missing barrier should change the sum"
