; Locals move to the top, and a variadic function takes a pointer to its arguments.
; RUN: --offload-arch=sim-nvidia -passes=sim-prepare
; CHECK: define void @sum(i32 %count, ptr %varargs)
; CHECK-NEXT: %local = alloca

define void @sum(i32 %count, ...) {
  %twice = add i32 %count, %count
  %local = alloca i32
  ret void
}
