; Each thread adds 1 to the reduction, so the result is the number of threads.
; RUN: -passes=mark-thread-counters
; CHECK: define internal void @region({{.*}}) [[MARK:#[0-9]+]]
; CHECK: attributes [[MARK]] = { "ferry-counts-threads" }

define void @__omp_offloading_main_l7() {
  call void @ferry.fork.parallel(ptr @region, i32 0, i32 0)
  ret void
}

define internal void @region(ptr %0, ptr %1) {
  %copy = alloca i32
  store i32 0, ptr %copy
  store i32 1, ptr %copy
  call void @__ferry_begin_combine(ptr null, ptr %copy)
  call void @__ferry_end_combine(ptr null)
  ret void
}

declare void @ferry.fork.parallel(ptr, i32, i32)
declare void @__ferry_begin_combine(ptr, ptr)
declare void @__ferry_end_combine(ptr)
