; Two variables overflow the stack together. The larger moves to the heap, which holds five teams.
; RUN: --offload-arch=sm_90 -passes=fit-stacks
; CHECK: %small = alloca [50000 x i8]
; CHECK: call ptr @__ferry_allocate_variable(i64 100000,
; CHECK: ; kernel {{.*}} 5 teams

%Settings = type { i8, i8, i8, i32, i32, i32, i32 }
@settings = constant { %Settings } { %Settings { i8 0, i8 0, i8 2, i32 1, i32 0, i32 0, i32 0 } }

define void @__omp_offloading_main_l7() noinline optnone {
  %small = alloca [50000 x i8]
  %role = call i32 @__kmpc_target_init(ptr @settings, ptr null)
  call void @callee(ptr %small)
  ret void
}

define internal void @callee(ptr %to) noinline optnone {
  %large = alloca [100000 x i8]
  store ptr %large, ptr %to
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
