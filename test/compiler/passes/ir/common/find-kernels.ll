; A target region is listed with its line. A function outlined from it is not.
; RUN: -passes=find-kernels
; CHECK: ; kernel __omp_offloading_main_l7: line 7
; CHECK-NOT: ; kernel

define void @__omp_offloading_main_l7() {
  ret void
}

define internal void @__omp_offloading_main_l7.omp_outlined() {
  ret void
}
