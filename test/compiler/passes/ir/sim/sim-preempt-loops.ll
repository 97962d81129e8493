; A loop that waits for a flag spends a budget, and then lets another thread run.
; RUN: --offload-arch=sim-nvidia -passes=sim-preempt-loops
; CHECK: load atomic i32, ptr %flag
; CHECK: sub i64 %{{.+}}, 64
; CHECK: call void @ferry.sim.hook.{{[0-9]+}}(ptr %team, {{.*}}, i32 1)

define void @wait(ptr %flag) {
  br label %loop
loop:
  %value = load atomic i32, ptr %flag monotonic, align 4
  %unset = icmp eq i32 %value, 0
  br i1 %unset, label %loop, label %done
done:
  ret void
}
