; The routine that is called gets a definition, and no other does.
; RUN: --offload-arch=sm_90 -passes=link-device-runtime
; CHECK-NOT: omp_get_wtime
; CHECK: define internal {{.*}}@__ferry_omp_get_team_num()
; CHECK-NOT: omp_get_wtime

define i32 @work() {
  %team = call i32 @omp_get_team_num()
  ret i32 %team
}

declare i32 @omp_get_team_num()
