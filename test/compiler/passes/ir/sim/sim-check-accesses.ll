; A store through a pointer is checked. One to a local needs no check.
; RUN: --offload-arch=sim-nvidia -passes=sim-check-accesses
; CHECK: call void @ferry.sim.hook.{{[0-9]+}}(ptr %team, {{.*}}, ptr %x, i64 4,
; CHECK: store i32 1, ptr %x
; CHECK-NEXT: store i32 2, ptr %local

define void @work(ptr %x) {
  %local = alloca i32
  store i32 1, ptr %x
  store i32 2, ptr %local
  ret void
}
