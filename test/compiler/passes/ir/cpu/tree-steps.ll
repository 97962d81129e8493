; Each step of the tree gets a loop over its own number of threads. Steps that only count stay a loop.
; RUN: -passes=tree-steps
; CHECK-LABEL: @tree
; CHECK: icmp ult i32 %{{.*}}, 64
; CHECK: icmp ult i32 %{{.*}}, 32
; CHECK: icmp ult i32 %{{.*}}, 16
; CHECK-LABEL: @counted
; CHECK: icmp ult i32 %next, %width

define void @tree() {
entry:
  br label %step
step:
  %width = phi i32 [ 64, %entry ], [ %half, %stepped ]
  br label %threads
threads:
  %thread = phi i32 [ 0, %step ], [ %next, %threads ]
  call void @work(i32 %thread)
  %next = add nuw nsw i32 %thread, 1
  %more = icmp ult i32 %next, %width
  br i1 %more, label %threads, label %stepped, !llvm.loop !0
stepped:
  %half = lshr i32 %width, 1
  %again = icmp ugt i32 %half, 8
  br i1 %again, label %step, label %done, !llvm.loop !1
done:
  ret void
}

define void @counted() {
entry:
  br label %step
step:
  %width = phi i32 [ 64, %entry ], [ %fewer, %stepped ]
  br label %threads
threads:
  %thread = phi i32 [ 0, %step ], [ %next, %threads ]
  call void @work(i32 %thread)
  %next = add nuw nsw i32 %thread, 1
  %more = icmp ult i32 %next, %width
  br i1 %more, label %threads, label %stepped, !llvm.loop !2
stepped:
  %fewer = sub i32 %width, 1
  %again = icmp ugt i32 %fewer, 61
  br i1 %again, label %step, label %done
done:
  ret void
}

declare void @work(i32)

!0 = distinct !{!0, !{!"ferry.threads"}, !{!"llvm.loop.unroll.disable"}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}
!2 = distinct !{!2, !{!"ferry.threads"}, !{!"llvm.loop.unroll.disable"}}
