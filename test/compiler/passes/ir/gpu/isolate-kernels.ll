; Each kernel gets its own copy of the function that both call.
; RUN: --offload-arch=sm_90 -passes=isolate-kernels
; CHECK: call void @helper1()
; CHECK: call void @helper2()

define void @__omp_offloading_main_l7() {
  call void @helper()
  ret void
}

define void @__omp_offloading_main_l9() {
  call void @helper()
  ret void
}

define internal void @helper() {
  ret void
}
