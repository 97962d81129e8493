; The runtime is called through a table that the back end fills in.
; RUN: -passes=bind-imports
; CHECK: c"omp_get_thread_num\00"
; CHECK: @__ferry_cpu_linkage = global {{.*}} @ferry.imports
; CHECK: [[ADDRESS:%.+]] = load ptr, {{.*}}@ferry.imports
; CHECK: call i32 [[ADDRESS]]()

define i32 @work() {
  %thread = call i32 @omp_get_thread_num()
  ret i32 %thread
}

declare i32 @omp_get_thread_num()
