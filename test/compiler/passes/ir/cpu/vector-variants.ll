; The function picks among three copies of itself.
; RUN: -passes=vector-variants
; CHECK: define void @work(
; CHECK: switch
; CHECK: call void @work.plain(
; CHECK: call void @work.x86-64-v3(
; CHECK: call void @work.x86-64-v4(

define void @work(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds double, ptr %x, i64 %i
  store double 0.0, ptr %element
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
