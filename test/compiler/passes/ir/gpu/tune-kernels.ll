; A loop around a compare-and-swap becomes the hardware's addition.
; RUN: --offload-arch=sm_90 -passes=tune-kernels
; CHECK: atomicrmw add ptr {{.*}}, i32 5
; CHECK-NOT: cmpxchg

define ptx_kernel void @__omp_offloading_main_l7(ptr %x) {
entry:
  %first = load atomic i32, ptr %x monotonic, align 4
  br label %retry
retry:
  %old = phi i32 [ %first, %entry ], [ %seen, %retry ]
  %new = add i32 %old, 5
  %swap = cmpxchg ptr %x, i32 %old, i32 %new monotonic monotonic
  %seen = extractvalue { i32, i1 } %swap, 0
  %swapped = extractvalue { i32, i1 } %swap, 1
  br i1 %swapped, label %done, label %retry
done:
  ret void
}
