#!/usr/bin/env bash
# Programs for AArch64 are built as any others, with --target, and run under emulation.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
on_x86 || skip "this machine needs no cross-compiler"
arm=--target=aarch64-linux-gnu
export OMP_TARGET_OFFLOAD=mandatory

cat >scale.c <<'EOF'
#include <math.h>
void scale(int n, double* x) {
#pragma omp target teams distribute parallel for map(x[0 : n])
  for (int i = 0; i < n; i++) x[i] = 2 * exp(x[i]);
}
EOF
cat >main.f90 <<'EOF'
program main
  use iso_c_binding
  use ieee_arithmetic
  interface
    subroutine scale(n, x) bind(c)
      import
      integer(c_int), value :: n
      real(c_double) :: x(n)
    end subroutine
  end interface
  real(c_double) :: x(100) = 0, total = 0
  real(c_long_double) :: wide = 2
  call scale(100, x)
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, 100
    total = total + x(i)
  end do
  print '(f5.1, i3, f33.30, l2)', total, kind(wide), sqrt(wide), ieee_is_nan(total)
end program
EOF
all=--offload-arch=cpu,sim-nvidia,gfx942
succeeds ferry-cc "$arm" "$all" -O2 -shared -fPIC scale.c -lm -o libscale.so
succeeds ferry-fc "$arm" "$all" -O2 -c main.f90
succeeds ferry-fc "$arm" main.o -L. -lscale "-Wl,-rpath,$PWD" -o mixed
for device in cpu sim; do
  FERRY_DEVICES=$device succeeds on_arm ./mixed
  prints '^200.0 16 1.414213562373095048801688724210 F$'
done
succeeds ferry kernels --extract images libscale.so
succeeds llvm-objdump-22 -d images/*.cpu.so
prints 'fmla.*\.2d'

# Arm's `long double` is one that Clang refuses in any device code.
cat >random.cpp <<'EOF'
#include <random>
static double draw() {
  std::ranlux24 engine(1);
  return std::uniform_real_distribution<double>(0, 1)(engine);
}
int main() {
  double drawn = 0;
#pragma omp target map(from : drawn)
  drawn = draw();
  return drawn != draw();
}
EOF
succeeds ferry-c++ "$arm" --offload-arch=cpu,sim -O1 random.cpp
for device in cpu sim:h100 sim:mi300x; do FERRY_DEVICES=$device succeeds on_arm ./a.out; done

cat >flags.c <<'EOF'
#include <stdio.h>
int main(void) {
  int x[99], bits = 0;
#pragma omp target teams distribute parallel for map(from : x)
  for (int i = 0; i < 99; i++) x[i] = (char)(3 * i);
#pragma omp target map(bits)
  {
#ifdef __ARM_FEATURE_SVE2
    bits = 1;
#endif
  }
  printf("%d %d\n", x[50], bits);
}
EOF
while read -r flag expected; do
  succeeds ferry-cc "$arm" "$all" -O2 -Werror "$flag" flags.c
  FERRY_DEVICES=cpu succeeds on_arm ./a.out
  prints "^$expected$"
done <<'EOF'
-mcpu=neoverse-v2 150 1
-march=armv9-a 150 1
-mbranch-protection=standard 150 0
-mno-outline-atomics 150 0
-fsigned-char -106 0
EOF
FERRY_DEVICES=sim succeeds on_arm ./a.out
prints '^-106 0$'

cat >faults.c <<'EOF'
int main(int count, char** words) {
  char how = words[1][0];
#pragma omp target map(count)
  {
    if (how == 't') __builtin_trap();
    if (how == 'n') count = *(volatile int*)(long)(count - 2);
    if (how == 'd') count = 7 / (count - 2);
  }
  return count;
}
EOF
succeeds ferry-cc "$arm" --offload-arch=cpu,sim-nvidia -O2 faults.c
FERRY_DEVICES=cpu fails on_arm ./a.out trap
prints '^faults.c:3: error: a trap'
FERRY_DEVICES=cpu fails on_arm ./a.out null
prints '^faults.c:3: error: null pointer'
FERRY_DEVICES=sim fails on_arm ./a.out division
prints '^faults.c:7:.*division by zero'

succeeds ferry-cc -c scale.c
fails ferry-fc "$arm" --offload-arch=cpu main.o scale.o -o wrong
prints "'scale.o' was compiled for x86_64-linux-gnu, but the link is for aarch64-linux-gnu"
fails ferry-fc "$arm" -fno-openmp -c main.f90 -o plain.o
prints "would give 'main.f90' this machine's kinds, and not those of aarch64-linux-gnu"
fails ferry-cc --target=riscv64-linux-gnu -c scale.c
prints "do not run on 'riscv64-linux-gnu'; --target takes"

mkdir -p without/{bin,lib/ferry}
cp "$FERRY_BUILD/bin/ferry-cc" without/bin
fails without/bin/ferry-cc "$arm" main.o
prints "no runtime for aarch64-linux-gnu; add it with './dev arm'"
