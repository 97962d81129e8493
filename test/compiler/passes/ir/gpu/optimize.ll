; A temporary whose size shows only after inlining leaves the heap too.
; RUN: --offload-arch=sm_90 -passes=optimize
; CHECK: define {{.*}}@work(
; CHECK-NEXT: ret i32 %n

define i32 @work(i32 %n) {
  %bytes = call i64 @size()
  %temporary = call ptr @__ferry_heap_allocate(i64 %bytes, i64 16)
  store i32 %n, ptr %temporary
  %value = load i32, ptr %temporary
  call void @__ferry_heap_release(ptr %temporary)
  ret i32 %value
}

define internal i64 @size() {
  ret i64 16
}

@heap = global ptr null

define ptr @__ferry_heap_allocate(i64 %bytes, i64 %alignment) noinline {
  store volatile i64 %bytes, ptr @heap
  store volatile i64 %alignment, ptr @heap
  %block = load volatile ptr, ptr @heap
  ret ptr %block
}

define void @__ferry_heap_release(ptr %block) noinline {
  store volatile ptr %block, ptr @heap
  ret void
}
