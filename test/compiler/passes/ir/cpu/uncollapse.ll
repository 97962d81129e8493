; The divisions move out of the iterations, and the remainder becomes a counter.
; RUN: -passes=uncollapse
; CHECK: {{^}}row:
; CHECK: udiv
; CHECK: {{^}}body:
; CHECK-NOT: {{udiv|urem}}
; CHECK: call void @visit(i64 %{{.+}}, i64 %column

define void @piece(i64 %count, i64 %width) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %k, %count
  br i1 %more, label %body, label %done
body:
  %i = udiv i64 %k, %width
  %j = urem i64 %k, %width
  call void @visit(i64 %i, i64 %j)
  %next = add i64 %k, 1
  br label %loop, !llvm.loop !0
done:
  ret void
}

declare void @visit(i64, i64)

!0 = distinct !{!0, !{!"ferry.iterations", i32 1}}
