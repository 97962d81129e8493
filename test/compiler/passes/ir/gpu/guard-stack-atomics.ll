; An atomic that may meet the thread's own stack has a plain path for that.
; RUN: --offload-arch=sm_90 -passes=guard-stack-atomics
; CHECK: call i1 @llvm.nvvm.isspacep.local(ptr %x)
; CHECK: store i32 %{{.+}}, ptr %x
; CHECK: atomicrmw add ptr %x

define ptx_kernel void @__omp_offloading_main_l7() {
  %local = alloca i32
  call void @count(ptr %local)
  ret void
}

define internal void @count(ptr %x) {
  %old = atomicrmw add ptr %x, i32 1 monotonic
  ret void
}
