; A kernel runs the constructors, in order of priority.
; RUN: --offload-arch=sm_90 -passes=construct-variables
; CHECK-NOT: llvm.global_ctors
; CHECK: define protected ptx_kernel void @__ferry_construct_variables
; CHECK: call void @first()
; CHECK: call void @second()

@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @second, ptr null },
  { i32, ptr, ptr } { i32 101, ptr @first, ptr null }]

define internal void @first() {
  ret void
}

define internal void @second() {
  ret void
}
