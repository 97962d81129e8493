; A team's variable becomes a local where the team starts, and its parallel region captures it.
; RUN: -passes=team-memory
; CHECK: %tile = alloca [8 x i32]
; CHECK: @__kmpc_fork_call(ptr null, i32 1, ptr @region, ptr %tile)
; CHECK: define internal void @region(ptr %0, ptr %1, ptr [[TILE:%.+]])
; CHECK: store i32 1, ptr [[TILE]]

@tile = internal global [8 x i32] zeroinitializer, section "ferry_team"

define void @__omp_offloading_main_l7() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 0, ptr @region)
  ret void
}

define internal void @region(ptr %0, ptr %1) {
  store i32 1, ptr @tile
  ret void
}

declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
