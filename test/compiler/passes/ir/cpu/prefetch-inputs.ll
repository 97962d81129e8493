; A short loop fetches its input ahead.
; RUN: -passes=prefetch-inputs
; CHECK: [[AHEAD:%.+]] = getelementptr i8, ptr %element, i64 2048
; CHECK: call void @llvm.prefetch.p0(ptr [[AHEAD]]

define void @work(ptr %x, i64 %n) "target-cpu"="x86-64-v3" "ferry-vector-bytes"="32" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds double, ptr %x, i64 %i
  %value = load double, ptr %element
  call void @visit(double %value)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

declare void @visit(double)

!0 = distinct !{!0, !{!"ferry.short", i32 1}}
