; A generic kernel of 64 threads has a warp more, for its main thread.
; RUN: --offload-arch=sm_90 -passes=read-kernel-environments,set-launch-bounds
; CHECK: "nvvm.maxntid"="96"

%Settings = type { i8, i8, i8, i32, i32, i32, i32 }
@settings = constant { %Settings } { %Settings { i8 0, i8 0, i8 1, i32 1, i32 64, i32 1, i32 0 } }

define void @__omp_offloading_main_l7() {
  %role = call i32 @__kmpc_target_init(ptr @settings, ptr null)
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
