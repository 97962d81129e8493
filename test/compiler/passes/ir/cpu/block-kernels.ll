; A team's threads become two loops, one on each side of the barrier.
; RUN: -passes=size-teams,block-kernels
; CHECK: remark: cpu: block kernel
; CHECK-NOT: call void @{{ferry.fork|__kmpc_barrier}}
; CHECK: store i32 1
; CHECK: br {{.*}} !llvm.loop
; CHECK: store i32 2
; CHECK: br {{.*}} !llvm.loop

define void @__omp_offloading_main_l7(ptr %x) {
  call void @ferry.fork.parallel(ptr @region, i32 64, i32 0, ptr %x)
  ret void
}

define internal void @region(ptr %0, ptr %1, ptr %x) {
  %thread = call i32 @omp_get_thread_num()
  %mine = getelementptr i32, ptr %x, i32 %thread
  store i32 1, ptr %mine
  call void @__kmpc_barrier(ptr null, i32 0)
  %next = getelementptr i32, ptr %mine, i32 1
  store i32 2, ptr %next
  ret void
}

declare void @ferry.fork.parallel(ptr, i32, i32, ptr)
declare i32 @omp_get_thread_num()
declare void @__kmpc_barrier(ptr, i32)
