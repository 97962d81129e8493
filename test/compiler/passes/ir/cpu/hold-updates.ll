; A marked update adds to the core's copy, and is atomic only where there is none.
; RUN: -passes=hold-updates
; CHECK: call void @__ferry_held_begin(ptr {{.*}}%held, i64 1000)
; CHECK-DAG: add i32 {{.*}}, 5
; CHECK-DAG: atomicrmw add ptr %count, i32 5
; CHECK: call void @__ferry_held_end_i32(

define void @work(ptr %count) {
  call void (...) @ferry.held.begin(i64 1000)
  %old = atomicrmw add ptr %count, i32 5 monotonic, !ferry.held !{}
  call void @ferry.held.end.i32()
  ret void
}

declare void @ferry.held.begin(...)
declare void @ferry.held.end.i32()
