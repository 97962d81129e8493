; A call that nothing defines is reported before the vendor's code generator sees it.
; RUN: --offload-arch=sm_90 -passes=check-gpu-support
; CHECK: error: undefined device function 'solve' for sm_90

define void @__omp_offloading_main_l7() {
  call void @solve()
  ret void
}

declare void @solve()
