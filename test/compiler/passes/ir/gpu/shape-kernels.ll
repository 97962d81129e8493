; A combined loop becomes a kernel in which each thread runs one iteration, with no runtime.
; RUN: --offload-arch=sm_90 -passes=read-kernel-environments,shape-kernels
; CHECK: remark: sm_90: no-loop kernel
; CHECK: define void @__omp_offloading_main_l7(
; CHECK-NOT: call {{.*}}@__kmpc_
; CHECK: call i32 @__ferry_block_in_grid()
; CHECK: store i32

%Settings = type { i8, i8, i8, i32, i32, i32, i32 }
@settings = constant { %Settings } { %Settings { i8 0, i8 0, i8 2, i32 1, i32 64, i32 1, i32 0 } }

define void @__omp_offloading_main_l7(ptr %x) {
  %captures = alloca ptr
  %role = call i32 @__kmpc_target_init(ptr @settings, ptr null)
  store ptr %x, ptr %captures
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @region, ptr null, ptr %captures, i64 1, i32 0)
  ret void
}

define internal void @region(ptr %0, ptr %1, ptr %x) {
  call void @__kmpc_distribute_for_static_loop_4u(ptr null, ptr @body, ptr %x, i32 1000, i32 0, i32 0, i32 0, i8 0)
  ret void
}

define internal void @body(i32 %i, ptr %x) {
  %element = getelementptr i32, ptr %x, i32 %i
  store i32 %i, ptr %element
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
declare void @__kmpc_distribute_for_static_loop_4u(ptr, ptr, ptr, i32, i32, i32, i32, i8)
