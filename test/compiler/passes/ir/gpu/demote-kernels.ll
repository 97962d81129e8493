; The region writes a variable of the team, so the threads cannot each have their own.
; RUN: --offload-arch=sm_90 -passes=read-kernel-environments,demote-kernels
; CHECK: remark: sm_90: a parallel region writes a variable of its team
; CHECK: ; kernel {{.*}} generic,

%Settings = type { i8, i8, i8, i32, i32, i32, i32 }
@settings = constant { %Settings } { %Settings { i8 0, i8 0, i8 2, i32 1, i32 0, i32 1, i32 0 } }

define void @__omp_offloading_main_l7() {
  %role = call i32 @__kmpc_target_init(ptr @settings, ptr null)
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

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
