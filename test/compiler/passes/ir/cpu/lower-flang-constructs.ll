; The parallel region becomes a fork, and the loop is written out, with its barrier.
; RUN: -passes=lower-flang-constructs
; CHECK: call void @ferry.fork.parallel(ptr @region, i32 0, i32 0)
; CHECK: call void @__kmpc_for_static_init_4u(ptr null, i32 0, i32 34,
; CHECK: call void @body(i32 %iteration, ptr null)
; CHECK: call void @__kmpc_barrier

define void @__omp_offloading_main_l7() {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @region, ptr null, ptr null, i64 0, i32 0)
  ret void
}

define internal void @region(ptr %0, ptr %1) {
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @body, ptr null, i32 100, i32 0, i32 0, i8 0)
  ret void
}

define internal void @body(i32 %i, ptr %captures) {
  ret void
}

declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
declare void @__kmpc_for_static_loop_4u(ptr, ptr, ptr, i32, i32, i32, i8)
