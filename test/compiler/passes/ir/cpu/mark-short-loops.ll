; A short scalar loop is to be aligned and unrolled.
; RUN: -passes=mark-short-loops
; CHECK: !"llvm.loop.align", i32 32
; CHECK: !"llvm.loop.unroll.count", i32 8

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
