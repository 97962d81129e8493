; A megabyte goes to the heap, and is given back at the return.
; RUN: -passes=large-locals
; CHECK: [[BLOCK:%.+]] = call ptr @__ferry_large_local(ptr %large, i64 1048576
; CHECK: call void @fill(ptr [[BLOCK]])
; CHECK: call ptr @__ferry_large_local(ptr %large, i64 0

define void @work() {
  %array = alloca [1048576 x i8]
  call void @fill(ptr %array)
  ret void
}

declare void @fill(ptr)
