; log2l(8.0L) is worked out here, since a GPU has no long double.
; RUN: --offload-arch=sm_90 -passes=fold-wide-reals
; CHECK: ret double 3.0

define double @work() {
  %wide = call x86_fp80 @log2l(x86_fp80 0xK40028000000000000000)
  %narrow = fptrunc x86_fp80 %wide to double
  ret double %narrow
}

declare x86_fp80 @log2l(x86_fp80)
