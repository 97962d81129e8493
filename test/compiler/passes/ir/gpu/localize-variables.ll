; A local that Clang asks the runtime for goes back to the stack.
; RUN: --offload-arch=sm_90 -passes=localize-variables
; CHECK: [[X:%.+]] = alloca [4 x i8]
; CHECK-NEXT: store i32 1, ptr [[X]]
; CHECK-NEXT: ret void

define void @work() {
  %x = call ptr @__kmpc_alloc_shared(i64 4)
  store i32 1, ptr %x
  call void @__kmpc_free_shared(ptr %x, i64 4)
  ret void
}

declare ptr @__kmpc_alloc_shared(i64)
declare void @__kmpc_free_shared(ptr, i64)
