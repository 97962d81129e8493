; The variable is packed into a record of two words, which the device runtime reduces.
; RUN: --offload-arch=sm_90 -passes=lower-reductions
; CHECK: @exchange = internal addrspace(3) global
; CHECK: call void @llvm.memcpy{{.*}} %sum, i64 8
; CHECK: call i32 @__ferry_reduce_region(ptr %record, ptr %other, i32 2, ptr @combine,

define i32 @region(ptr %sum) {
  %merges = call i32 (...) @__ferry_pending_reduction(i32 0, ptr @add, ptr %sum, i64 8, i64 8, i1 false)
  ret i32 %merges
}

define internal void @add(ptr %into, ptr %from) {
  ret void
}

declare i32 @__ferry_pending_reduction(...)
