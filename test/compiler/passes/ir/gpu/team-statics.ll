; A team's variable loses its zeros, and the pointer that kept it for the host.
; RUN: --offload-arch=sm_90 -passes=team-statics
; CHECK-NOT: @tile.ref
; CHECK: @tile = internal addrspace(3) global [8 x i32] undef
; CHECK-NOT: @tile.ref

@tile = addrspace(3) global [8 x i32] zeroinitializer
@tile.ref = internal constant ptr addrspace(3) @tile
@llvm.compiler.used = appending global [1 x ptr] [ptr @tile.ref], section "llvm.metadata"
