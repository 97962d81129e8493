; An update of a reduction array that has no private copies becomes atomic.
; RUN: --offload-arch=sm_90 -passes=reduce-in-place
; CHECK: [[TERM:%.+]] = add i32 0, %x
; CHECK: atomicrmw add ptr %original, i32 [[TERM]] monotonic

define void @work(ptr %original, i32 %x) {
  %array = call ptr @__ferry_reduced_array(ptr %original, i32 0, i32 0)
  %old = load i32, ptr %array
  %new = add i32 %old, %x
  store i32 %new, ptr %array
  ret void
}

declare ptr @__ferry_reduced_array(ptr, i32, i32)
