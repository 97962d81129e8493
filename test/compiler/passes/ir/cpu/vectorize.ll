; LLVM's vectoriser uses the variant's registers.
; RUN: -passes=vectorize
; CHECK: store <4 x double>

define void @work(ptr %x, i64 %n) "target-cpu"="x86-64-v3" "ferry-vector-bytes"="32" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds double, ptr %x, i64 %i
  store double 1.0, ptr %element
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
