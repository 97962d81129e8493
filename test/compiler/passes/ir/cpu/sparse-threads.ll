; The loop visits the eight threads that have work: 5, 37, 69 and so on.
; RUN: -passes=sparse-threads
; CHECK: %busy = phi i32
; CHECK-NEXT: [[FIRST:%.+]] = shl {{.*}} %busy, 5
; CHECK-NEXT: [[THREAD:%.+]] = or disjoint i32 [[FIRST]], 5
; CHECK-NEXT: call void @work(i32 [[THREAD]])
; CHECK: icmp {{.*}}, 8

define void @team() {
entry:
  br label %threads
threads:
  %thread = phi i32 [ 0, %entry ], [ %next, %latch ]
  %lane = and i32 %thread, 31
  %leads = icmp eq i32 %lane, 5
  br i1 %leads, label %work, label %latch
work:
  call void @work(i32 %thread)
  br label %latch
latch:
  %next = add nuw nsw i32 %thread, 1
  %last = icmp eq i32 %next, 256
  br i1 %last, label %done, label %threads, !llvm.loop !0
done:
  ret void
}

declare void @work(i32)

!0 = distinct !{!0, !{!"ferry.threads"}}
