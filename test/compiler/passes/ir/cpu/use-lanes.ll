; LLVM would not vectorise this maximum, for fear of a NaN.
; RUN: -passes=use-lanes
; CHECK: remark: cpu: reduction kept in vector registers
; CHECK: load <16 x double>

define double @work(ptr %x, i64 %n) "target-cpu"="x86-64-v3" "ferry-vector-bytes"="32" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %most = phi double [ 0.0, %entry ], [ %new, %loop ]
  %element = getelementptr inbounds double, ptr %x, i64 %i
  %value = load double, ptr %element
  %larger = fcmp ogt double %value, %most
  %new = select i1 %larger, double %value, double %most
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret double %new
}

!0 = distinct !{!0, !{!"ferry.independent", i32 1}}
