; A loop that adds atomically is bracketed, with the bounds of the array that it reads.
; RUN: -passes=plan-held-updates
; CHECK: call void (...) @ferry.held.begin(i64 {{.*}}, i64 {{.*}}, i64 {{.*}})
; CHECK: atomicrmw add {{.*}} !ferry.held
; CHECK: call void @ferry.held.end.i32()

define void @work(ptr %captures, ptr %piece) "ferry-piece" "ferry-vector-bytes"="32" {
entry:
  %counts = load ptr, ptr %captures
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %place = getelementptr i64, ptr %captures, i64 %i
  %key = load i64, ptr %place
  %count = getelementptr i32, ptr %counts, i64 %key
  %old = atomicrmw add ptr %count, i32 1 monotonic
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}
