# shellcheck shell=bash disable=SC2034
# Each test in this folder shows a fault of stock Flang that Ferry repairs. When one fails, Flang has
# been fixed, and the repair that it names can go.
flang=("${FERRY_LLVM_ROOT:-/usr/lib/llvm-22}/bin/flang" -fc1 -fopenmp -fopenmp-version=60 -O2
  -mllvm -opt-bisect-limit=0 -mllvm -opt-bisect-verbose=false -o -)
host=("${flang[@]}" --offload-targets=nvptx64-nvidia-cuda)
cpu=("${flang[@]}" -fopenmp-is-target-device)
nvidia=("${cpu[@]}" -nogpulib -triple nvptx64-nvidia-cuda -target-cpu sm_90)
amd=("${cpu[@]}" -nogpulib -triple amdgcn-amd-amdhsa -target-cpu gfx942)

# Unlike `fails`, this accepts a crash.
goes_wrong() {
  if "$@" >output 2>&1; then fail "Flang now compiles this: $*"; fi
}
