#!/usr/bin/env bash
# What the simulator does not have is refused by name: an intrinsic, inline assembly, a model.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >special.c <<'END'
int main(void) {
  int unit = 0;
#pragma omp target map(tofrom : unit)
  {
#if defined(__NVPTX__) && defined(SPECIAL)
    unit = __nvvm_read_ptx_sreg_smid();
    __asm__ volatile("pmevent 1;");
#endif
  }
}
END
fails ferry-cc -DSPECIAL --offload-arch=sim-nvidia special.c -o special
prints "special.c:6:.*error: the simulator cannot run the intrinsic 'llvm.nvvm.read.ptx.sreg.smid'" \
  "special.c:7:.*error: the simulator cannot run inline assembly"
[[ ! -e special ]] || fail "a failed link should leave no output"

succeeds ferry-cc --offload-arch=sim-nvidia special.c -o special
fails env FERRY_DEVICES=sim:mi300 ./special
one_error
prints "unknown.* model 'mi300'; did you mean 'mi300x'"
