; Each team gets a block's worth of iterations, but no parallel region shares them out.
; RUN: --offload-arch=sm_90 -passes=read-kernel-environments,repair-teams-loop
; CHECK: call void @__kmpc_distribute_static_init_4({{.*}}, i32 1, i32 1)
; CHECK: ; kernel {{.*}} generic,

%Settings = type { i8, i8, i8, i32, i32, i32, i32 }
@settings = constant { %Settings } { %Settings { i8 0, i8 0, i8 2, i32 1, i32 0, i32 1, i32 0 } }

define void @__omp_offloading_main_l7(ptr %last, ptr %lower, ptr %upper, ptr %stride) {
  %role = call i32 @__kmpc_target_init(ptr @settings, ptr null)
  %threads = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 %threads)
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
