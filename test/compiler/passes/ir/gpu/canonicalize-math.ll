; libm's name and AMD's become the same intrinsic.
; RUN: --offload-arch=gfx942 -passes=canonicalize-math
; CHECK-COUNT-2: call double @llvm.sin.f64

define double @work(double %x) {
  %once = call double @sin(double %x)
  %twice = call double @__ocml_sin_f64(double %once)
  ret double %twice
}

declare double @sin(double)
declare double @__ocml_sin_f64(double)
