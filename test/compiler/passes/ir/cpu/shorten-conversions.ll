; The plain instruction serves, unless it gives the most negative integer.
; RUN: -passes=shorten-conversions
; CHECK: [[PLAIN:%.+]] = call i32 @llvm.x86.sse2.cvttsd2si
; CHECK: icmp eq i32 [[PLAIN]], -2147483648
; CHECK: call i32 @llvm.fptosi.sat

define i32 @work(double %x) "target-cpu"="x86-64-v3" "ferry-vector-bytes"="32" {
  %i = call i32 @llvm.fptosi.sat.i32.f64(double %x)
  ret i32 %i
}
