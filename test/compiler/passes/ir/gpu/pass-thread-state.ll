; The state that the kernel sets reaches the function as a parameter.
; RUN: --offload-arch=sm_90 -passes=pass-thread-state
; CHECK: call ptr @ask(ptr %state)
; CHECK: define internal ptr @ask(ptr %region)
; CHECK-NEXT: ret ptr %region

define void @__omp_offloading_main_l7(ptr %state) {
  call void @__ferry_set_region(ptr %state)
  %answer = call ptr @ask()
  ret void
}

define internal ptr @ask() {
  %current = call ptr @__ferry_current_region()
  ret ptr %current
}

declare void @__ferry_set_region(ptr)
declare ptr @__ferry_current_region()
