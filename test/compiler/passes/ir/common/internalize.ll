; Only the kernel stays visible, and what it does not call goes.
; RUN: -passes=internalize
; CHECK-NOT: @unused
; CHECK: define internal void @helper
; CHECK: define protected void @__omp_offloading_main_l7

define void @unused() {
  ret void
}

define void @helper() {
  ret void
}

define void @__omp_offloading_main_l7() {
  call void @helper()
  ret void
}
