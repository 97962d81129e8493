; The lanes of a wavefront go through the critical section one at a time.
; RUN: --offload-arch=gfx942 -passes=serialize-locks
; CHECK: [[MINE:%.+]] = call i1 @__ferry_has_turn
; CHECK: br i1 [[MINE]], label %turn,
; CHECK: {{^}}turn:
; CHECK-NEXT: call void @__kmpc_critical

define void @work(ptr %lock, ptr %x) {
  call void @__kmpc_critical(ptr null, i32 0, ptr %lock)
  store i32 1, ptr %x
  call void @__kmpc_end_critical(ptr null, i32 0, ptr %lock)
  ret void
}

declare void @__kmpc_critical(ptr, i32, ptr)
declare void @__kmpc_end_critical(ptr, i32, ptr)
