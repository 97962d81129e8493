; The region runs on every thread, and finds its row from the thread's number and the block's width.
; RUN: -passes=bare-kernels
; CHECK-LABEL: define internal void @__omp_offloading_main_l7.bare(
; CHECK: [[THREAD:%.+]] = call i32 @omp_get_thread_num()
; CHECK: [[ROW:%.+]] = udiv i32 [[THREAD]], 16
; CHECK: store i32 [[ROW]], ptr %x
; CHECK: call void @__kmpc_barrier(
; CHECK-LABEL: define internal void @region(
; CHECK: @__kmpc_fork_call(ptr null, i32 1, ptr @__omp_offloading_main_l7.bare, ptr %x)

define void @__omp_offloading_main_l7(ptr %x) {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 1, ptr @region, ptr %x)
  ret void
}

define internal void @region(ptr %0, ptr %1, ptr %x) {
  call void @__ferry_bare_kernel(i64 4, i64 1, i64 1, i64 16, i64 8, i64 1)
  %row = call i32 @ompx_thread_id(i32 1)
  store i32 %row, ptr %x
  call void @ompx_sync_block_acq_rel()
  ret void
}

declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)
declare void @__ferry_bare_kernel(i64, i64, i64, i64, i64, i64)
declare i32 @ompx_thread_id(i32)
declare void @ompx_sync_block_acq_rel()
