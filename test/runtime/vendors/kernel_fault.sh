#!/usr/bin/env bash
# A kernel's fault on a GPU ends the program with the kernel's line and a way to find the access.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >fault.c <<'EOF'
int main(void) {
  int* nowhere = (int*)8;
#pragma omp target is_device_ptr(nowhere)
  *nowhere = 1;
}
EOF
ferry-cc -O2 --offload-arch=sm_90,gfx942,sim fault.c -o fault
for backend in cuda hsa; do
  fails on_double "$backend" ./fault
  one_error
  prints 'fault.c:3(:1)?: error: kernel .*main_l3 stopped the GPU.*-fsanitize=offload'
done
