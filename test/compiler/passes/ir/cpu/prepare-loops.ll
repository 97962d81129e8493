; The construct's loop is tagged, and its square root no longer sets errno.
; RUN: -passes=prepare-loops
; CHECK: call double @llvm.sqrt.f64
; CHECK: br label %loop, !llvm.loop
; CHECK: !{!"ferry.iterations", i32 1}

define void @region(ptr %0, ptr %1, ptr %x) {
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
  %value = load double, ptr %element
  %root = call double @sqrt(double %value)
  store double %root, ptr %element
  %next = add i32 %i, 1
  br label %loop
done:
  ret void
}

@place = private constant { i32, i32 } zeroinitializer

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare double @sqrt(double)
