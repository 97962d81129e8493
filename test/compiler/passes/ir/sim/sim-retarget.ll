; The module is now for x86, with none of the GPU's conventions.
; RUN: --offload-arch=sim-nvidia -passes=sim-retarget
; CHECK: target triple = "x86_64
; CHECK: define void @__omp_offloading_main_l7()
; CHECK-NOT: sm_90

define ptx_kernel void @__omp_offloading_main_l7() "target-cpu"="sm_90" {
  ret void
}
