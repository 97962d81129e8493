; A static loop's step cannot overflow, and a dynamic loop has room for its state.
; RUN: --offload-arch=sm_90 -passes=lower-loops
; CHECK: call i32 @llvm.sadd.sat.i32(i32 %i, i32 %step)
; CHECK: call void @__kmpc_dispatch_init_4(ptr %loop,

define i32 @work(i32 %i, ptr %last, ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %step = load i32, ptr %stride
  %next = add nsw i32 %i, %step
  call void @__kmpc_dispatch_init_4(ptr null, i32 0, i32 35, i32 0, i32 99, i32 1, i32 1)
  ret i32 %next
}

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_dispatch_init_4(ptr, i32, i32, i32, i32, i32, i32)
