; LLVM simplifies the code, and a small temporary leaves the heap.
; RUN: -passes=simplify
; CHECK-NOT: call ptr @malloc
; CHECK: alloca [16 x i8]
; CHECK: call void @fill

define void @work() {
  %temporary = call ptr @malloc(i64 16)
  call void @fill(ptr %temporary)
  call void @free(ptr %temporary)
  ret void
}

declare void @fill(ptr captures(none)) nofree
declare ptr @malloc(i64)
declare void @free(ptr)
