; The thread's number is read from the team, and a barrier calls the simulator.
; RUN: --offload-arch=sim-nvidia -passes=sim-lower-primitives
; CHECK: [[THREAD:%.+]] = load i32, {{.*}} !ferry.sim
; CHECK: call i32 @ferry.sim.hook.
; CHECK: ret i32 [[THREAD]]
; CHECK-NOT: llvm.nvvm

define i32 @work() {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret i32 %thread
}
