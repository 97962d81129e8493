; A thread's copy of a reduction array moves from the heap to the stack.
; RUN: -passes=reduction-copies
; CHECK: %copy = alloca [4000 x i8]
; CHECK-NOT: call {{.*}}@{{malloc|free}}
; CHECK: ret void

define void @region() {
omp.reduction.neutral:
  %block = call ptr @malloc(i64 4000)
  store i32 0, ptr %block
  br label %omp.reduction.cleanup
omp.reduction.cleanup:
  call void @free(ptr %block)
  ret void
}

declare ptr @malloc(i64)
declare void @free(ptr)
