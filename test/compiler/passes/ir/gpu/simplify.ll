; Locals move to registers, so that later passes can follow values.
; RUN: --offload-arch=sm_90 -passes=simplify
; CHECK: ret i32 %n

define i32 @work(i32 %n) {
  %home = alloca i32
  store i32 %n, ptr %home
  %value = load i32, ptr %home
  ret i32 %value
}
