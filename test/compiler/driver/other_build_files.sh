#!/usr/bin/env bash
# A Makefile for another compiler and a GPU that this machine lacks builds as it is, and the program
# says how to run it here.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

cat >Makefile <<'EOF'
FLAGS = -mp=gpu -gpu=cc80,lineinfo
program: main.o twice.o
	$(CC) $(FLAGS) $^ -o $@
%.o: %.c
	$(CC) $(FLAGS) -c $<
EOF
export CUDA_VISIBLE_DEVICES='' OMP_TARGET_OFFLOAD=mandatory
succeeds make CC=ferry-cc
fails ./program
prints "no device for sm_80.*FERRY_ADD_ARCH=native"

rm program
FERRY_ADD_ARCH=cpu fails make CC=ferry-cc
prints "'twice.o' has no device code for cpu"
FERRY_ADD_ARCH=native succeeds make -B CC=ferry-cc
succeeds ./program
succeeds ferry kernels program
prints sm_80

FERRY_ADD_ARCH=cpus fails ferry-cc -c twice.c
prints "FERRY_ADD_ARCH: unknown architecture 'cpus'; did you mean 'cpu'"

cat >concurrent.f90 <<'EOF'
integer :: a(9), i
do concurrent (i = 1:9)
  a(i) = i
end do
if (sum(a) /= 45) error stop
end
EOF
succeeds ferry-fc -O2 -stdpar=gpu -Minfo=mp -foffload=amdgcn-amdhsa \
  -foffload-options='-lm -march=gfx90a' concurrent.f90
prints "concurrent.f90:2.* remark: "
succeeds ferry kernels a.out
prints gfx90a
