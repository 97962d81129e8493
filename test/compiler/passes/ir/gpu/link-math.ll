; The sine comes from AMD's library, and the square root is an instruction.
; RUN: --offload-arch=gfx942 -passes=link-math
; CHECK: call double @__ocml_sin_f64
; CHECK: call double @llvm.sqrt.f64
; CHECK: define internal {{.*}}@__ocml_sin_f64

define double @work(double %x) {
  %sine = call double @llvm.sin.f64(double %x)
  %root = call double @llvm.sqrt.f64(double %sine)
  ret double %root
}
