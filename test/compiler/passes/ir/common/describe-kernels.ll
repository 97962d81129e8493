; The body of this loop construct is a loop.
; RUN: -passes=describe-kernels
; CHECK: ; kernel __omp_offloading_main_l7: {{.*}}, an inner loop

define void @__omp_offloading_main_l7() {
  call void @__kmpc_distribute_for_static_loop_4u(ptr null, ptr @body, ptr null, i32 100, i32 0, i32 0, i32 0, i8 0)
  ret void
}

define internal void @body(i32 %i, ptr %captures) {
entry:
  br label %loop
loop:
  %more = load volatile i1, ptr %captures
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @__kmpc_distribute_for_static_loop_4u(ptr, ptr, ptr, i32, i32, i32, i32, i8)
