; The front end's settings say: SPMD, at most 64 threads and 10 teams.
; RUN: --offload-arch=sm_90 -passes=read-kernel-environments
; CHECK: ; kernel {{.*}} spmd, 64 threads, 10 teams

%Settings = type { i8, i8, i8, i32, i32, i32, i32 }
@settings = constant { %Settings } { %Settings { i8 0, i8 0, i8 2, i32 1, i32 64, i32 1, i32 10 } }

define void @__omp_offloading_main_l7() {
  %role = call i32 @__kmpc_target_init(ptr @settings, ptr null)
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
