; A shared variable becomes a place in the team's own memory.
; RUN: --offload-arch=sim-nvidia -passes=sim-lay-out-shared
; CHECK-NOT: @tile
; CHECK: store i32 1, ptr addrspace(3) %
; CHECK: "ferry-sim-shared-extent"="256"

@tile = internal addrspace(3) global [64 x i32] undef

define void @__omp_offloading_main_l7() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}
