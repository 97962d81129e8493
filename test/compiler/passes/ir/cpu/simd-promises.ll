; The iterations share a private array, so the promise that they are independent is false.
; RUN: -passes=simd-promises
; CHECK: br i1 %more
; CHECK-NOT: !"llvm.loop.parallel_accesses"

define void @work(i64 %n) {
  %private = alloca [8 x i32]
  br label %loop
loop:
  store i32 1, ptr %private, !llvm.access.group !1
  %more = call i1 @step()
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

declare i1 @step()

!0 = distinct !{!0, !{!"llvm.loop.parallel_accesses", !1}}
!1 = distinct !{}
