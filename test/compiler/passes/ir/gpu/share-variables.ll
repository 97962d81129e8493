; The workers cannot reach the main thread's stack, so its variable moves to shared memory.
; RUN: --offload-arch=sm_90 -passes=share-variables
; CHECK: @shared.sum = internal addrspace(3) global
; CHECK: store ptr {{.*}}@shared.sum

define void @__omp_offloading_main_l7() {
  %sum = alloca i32
  %captures = alloca ptr
  store ptr %sum, ptr %captures
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @region, ptr null, ptr %captures, i64 1, i32 0)
  ret void
}

define internal void @region(ptr %0, ptr %1, ptr %total) {
  store i32 1, ptr %total
  ret void
}

declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
