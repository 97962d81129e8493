; num_threads(4) reaches the fork as an operand, and a flush needs no runtime.
; RUN: -passes=lower-constructs
; CHECK: store i32 4, ptr %clause
; CHECK: [[THREADS:%.+]] = load i32, ptr %clause
; CHECK: call void @ferry.fork.parallel(ptr @region, i32 [[THREADS]], i32 0, ptr %x)
; CHECK: fence seq_cst

define void @__omp_offloading_main_l7(ptr %x) {
  call void @__kmpc_push_num_threads(ptr null, i32 0, i32 4)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @region, ptr %x)
  ret void
}

define internal void @region(ptr %0, ptr %1, ptr %x) {
  call void @__kmpc_flush(ptr null)
  ret void
}

declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
declare void @__kmpc_push_num_threads(ptr, i32, i32)
declare void @__kmpc_flush(ptr)
