; printf's arguments are packed, and a routine loses Fortran's underscore.
; RUN: --offload-arch=sm_90 -passes=lower-library-calls
; CHECK: [[THREAD:%.+]] = call i32 @omp_get_thread_num()
; CHECK: store i32 [[THREAD]]
; CHECK: call i32 @__ferry_print({{.*}}, ptr %format, ptr %printf)

define void @work(ptr %format) {
  %thread = call i32 @omp_get_thread_num_()
  %count = call i32 (ptr, ...) @printf(ptr %format, i32 %thread)
  ret void
}

declare i32 @printf(ptr, ...)
declare i32 @omp_get_thread_num_()
