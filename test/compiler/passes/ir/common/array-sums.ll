; An array that the teams sum gets a table in shared memory.
; RUN: --offload-arch=sm_90 -passes=array-sums
; CHECK: @table = internal addrspace(3) global
; CHECK: call void @__ferry_teams_array_place_integers(ptr %array, {{.*}}@table

define void @__omp_offloading_main_l7(ptr %scratch, ptr %array) {
  call void @__ferry_teams_array_begin_integers(ptr %array, i64 10, i32 4, i32 0)
  ret void
}

declare void @__ferry_teams_array_begin_integers(ptr, i64, i32, i32)
