; The reduction names its one variable, of 8 bytes, and needs only the combiner.
; RUN: --offload-arch=sm_90 -passes=describe-reductions
; CHECK: @__ferry_pending_reduction(i32 0, ptr @combine, ptr %{{.+}}, i64 8, i64 8, i1 false)
; CHECK-NOT: @shuffle

define i32 @region(ptr %list) {
  %merges = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 8, ptr %list, ptr @shuffle, ptr null)
  ret i32 %merges
}

define internal void @shuffle(ptr %list) {
  %other = alloca double
  %other_list = alloca [1 x ptr]
  store ptr %other, ptr %other_list
  call void @combine(ptr %list, ptr %other_list)
  ret void
}

define internal void @combine(ptr %into, ptr %from) {
  ret void
}

declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)
