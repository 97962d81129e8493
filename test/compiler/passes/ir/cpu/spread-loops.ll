; A region that is only a loop becomes a piece, which runs any range with no runtime call.
; RUN: -passes=prepare-loops,spread-loops
; CHECK: remark: cpu: plain loop over the cores
; CHECK: call void @__ferry_spread_parallel(ptr @ferry.loop
; CHECK: define internal void @region.piece(
; CHECK-NOT: call void @__kmpc_
; CHECK: ret void

define void @__omp_offloading_main_l7(ptr %x) {
  call void @ferry.fork.parallel(ptr @region, i32 0, i32 0, ptr %x)
  ret void
}

define internal void @region(ptr %0, ptr %1, ptr %x) {
entry:
  %last = alloca i32
  %lower = alloca i32
  %upper = alloca i32
  %stride = alloca i32
  store i32 0, ptr %lower
  store i32 999, ptr %upper
  call void @__kmpc_for_static_init_4(ptr @place, i32 0, i32 34, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %first = load i32, ptr %lower
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %body ]
  %end = load i32, ptr %upper
  %more = icmp sle i32 %i, %end
  br i1 %more, label %body, label %done
body:
  %element = getelementptr double, ptr %x, i32 %i
  store double 0.0, ptr %element
  %next = add i32 %i, 1
  br label %loop
done:
  ret void
}

@place = private constant { i32, i32 } zeroinitializer

declare void @ferry.fork.parallel(ptr, i32, i32, ptr)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
