; A small temporary moves to the stack, and from there to a register.
; RUN: --offload-arch=sm_90 -passes=avoid-heap
; CHECK-NOT: call
; CHECK: ret i32 %n

define i32 @work(i32 %n) {
  %temporary = call ptr @malloc(i64 16)
  store i32 %n, ptr %temporary
  %value = load i32, ptr %temporary
  call void @free(ptr %temporary)
  ret i32 %value
}

declare ptr @malloc(i64)
declare void @free(ptr)
