; On a GPU no loop keeps its promise, or its request to be vectorised.
; RUN: --offload-arch=sm_90 -passes=simd-promises
; CHECK: br i1 %more
; CHECK-NOT: !"llvm.loop.

define void @work() {
  br label %loop
loop:
  %more = call i1 @step()
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

declare i1 @step()

!0 = distinct !{!0, !{!"llvm.loop.parallel_accesses", !1}, !{!"llvm.loop.vectorize.enable", i1 true}}
!1 = distinct !{}
