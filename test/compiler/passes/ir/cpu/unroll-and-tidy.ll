; A loop of three iterations is unrolled.
; RUN: -passes=unroll-and-tidy
; CHECK-COUNT-3: store double
; CHECK-NEXT: ret void

define void @work(ptr %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds double, ptr %x, i64 %i
  store double 1.0, ptr %element
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}
