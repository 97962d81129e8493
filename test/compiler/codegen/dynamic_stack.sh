#!/usr/bin/env bash
# LLVM scales an AMD stack pointer that counts one lane's bytes, so Ferry never lets it move one.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >scope.ll <<'END'
declare void @use(ptr addrspace(5))
define void @scope(i32 inreg %size) {
  %saved = call ptr addrspace(5) @llvm.stacksave.p5()
  br label %inside
inside:
  %array = alloca i8, i32 %size, addrspace(5)
  call void @use(ptr addrspace(5) %array)
  call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
  ret void
}
END
drops_bits='s_lshr_b32 s[0-9]+, s[0-9]+, 6$'
saves() { grep -A1 -E 's_mov_b32 s[0-9]+, s32' | grep -E "$drops_bits"; }
llc-22 -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 scope.ll -o - | saves >/dev/null ||
  fail "LLVM now saves the whole stack pointer; see whether amd_dynamic_stack.cpp is still needed"

succeeds ferry-fc -O0 --offload-arch=gfx942 "$PROGRAMS/fortran/automatic_arrays.f90"
succeeds ferry kernels --extract images a.out
llvm-objdump-22 -d images/*.hsaco | sed 's| *//.*||' >code.s
if saves <code.s; then fail "a saved stack pointer loses its low bits"; fi
grep -q s_trap code.s || fail "an array that is too large would go unnoticed"
llvm-readelf-22 --notes images/*.hsaco >output
prints 'uses_dynamic_stack: +true'
