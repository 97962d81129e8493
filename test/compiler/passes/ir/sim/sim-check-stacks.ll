; A function makes sure that there is stack left, since it may recurse.
; RUN: --offload-arch=sim-nvidia -passes=sim-check-stacks
; CHECK: call ptr @llvm.stacksave
; CHECK: call void @ferry.sim.hook.
; CHECK: call void @recurse()

define void @recurse() {
  call void @recurse()
  ret void
}
