; The kernel takes the team, and reads its arguments from that.
; RUN: --offload-arch=sim-nvidia -passes=sim-bind
; CHECK: @__omp_offloading_main_l7.sim = protected global
; CHECK: @__ferry_sim_hooks = protected global
; CHECK: define internal void @__omp_offloading_main_l7(ptr %0)
; CHECK: [[X:%.+]] = load ptr, ptr %{{[0-9]+}}, align 8{{$}}
; CHECK: store i32 1, ptr [[X]]

define ptx_kernel void @__omp_offloading_main_l7(ptr %x) {
  store i32 1, ptr %x
  ret void
}
