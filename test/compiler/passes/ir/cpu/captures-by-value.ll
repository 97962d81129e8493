; The region only reads n, so it gets the value and not the address.
; RUN: -passes=captures-by-value
; CHECK: call void @ferry.fork.parallel(ptr @{{.+}}, i32 0, i32 0, i32 5)
; CHECK: call void @use(i32 %

define void @__omp_offloading_main_l7() {
  %n = alloca i32
  store i32 5, ptr %n
  call void @ferry.fork.parallel(ptr @region, i32 0, i32 0, ptr %n)
  ret void
}

define internal void @region(ptr %0, ptr %1, ptr %n) {
  %value = load i32, ptr %n
  call void @use(i32 %value)
  ret void
}

declare void @ferry.fork.parallel(ptr, i32, i32, ptr)
declare void @use(i32)
