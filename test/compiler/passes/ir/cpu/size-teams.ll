; A kernel that asks for its thread's number gets teams as large as a GPU's.
; RUN: -passes=size-teams
; CHECK: ; kernel __omp_offloading_main_l7: {{.*}} 256 threads
; CHECK: ; kernel __omp_offloading_main_l9: {{.*}} 0 threads

define void @__omp_offloading_main_l7() {
  %thread = call i32 @omp_get_thread_num()
  ret void
}

define void @__omp_offloading_main_l9() {
  ret void
}

declare i32 @omp_get_thread_num()
