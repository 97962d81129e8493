; The ballot in the branch is the first, so that all lanes are there for the second.
; RUN: --offload-arch=sim-amd -passes=sim-lower-primitives,sim-order-convergence
; CHECK: {{^}}some:
; CHECK: call i64 @ferry.sim.hook.{{.*}}, i32 1){{$}}
; CHECK: {{^}}all:
; CHECK: call i64 @ferry.sim.hook.{{.*}}, i32 2){{$}}

define void @work(i1 %odd) {
  br i1 %odd, label %some, label %all
some:
  %a = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br label %all
all:
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret void
}
