; A construct's loop that has stayed scalar gets a remark.
; RUN: -passes=report-lanes
; CHECK: remark: cpu: iterations stay scalar

define void @work(ptr %x, i64 %n) "target-cpu"="x86-64-v3" "ferry-vector-bytes"="32" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds double, ptr %x, i64 %i
  call void @visit(ptr %element)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

declare void @visit(ptr)

!0 = distinct !{!0, !{!"ferry.iterations", i32 1}}
