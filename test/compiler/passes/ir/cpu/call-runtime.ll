; The back end starts threads that never wait (the last 0), and calls the kernel with an array.
; RUN: -passes=call-runtime
; CHECK: call void @__ferry_fork_parallel(ptr @region.entry, ptr %captures, i32 4, i32 0)
; CHECK: define dso_local void @__omp_offloading_main_l7(ptr %0)
; CHECK: call void @__omp_offloading_main_l7.body(

define void @__omp_offloading_main_l7(ptr %x, i64 %n) {
  call void @ferry.fork.parallel(ptr @region, i32 4, i32 0, ptr %x)
  ret void
}

define internal void @region(ptr %0, ptr %1, ptr %x) {
  ret void
}

declare void @ferry.fork.parallel(ptr, i32, i32, ptr)
