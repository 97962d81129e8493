; Flang's distribute loop is written out in the kernel, with its body.
; RUN: --offload-arch=sm_90 -passes=inline-team-code
; CHECK: define void @__omp_offloading_main_l7(
; CHECK: call i32 @omp_get_team_num()
; CHECK: store i32 %{{.+}}, ptr %x
; CHECK-NOT: omp_par

define void @__omp_offloading_main_l7(ptr %x) {
  call void @__kmpc_distribute_static_loop_4u(ptr null, ptr @main..omp_par, ptr %x, i32 1000, i32 0, i8 0)
  ret void
}

define internal void @main..omp_par(i32 %i, ptr %x) {
  store i32 %i, ptr %x
  ret void
}

declare void @__kmpc_distribute_static_loop_4u(ptr, ptr, ptr, i32, i32, i8)
