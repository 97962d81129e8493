; The kernel stores a number that other images know too, and looks up the one that it is given.
; RUN: --offload-arch=sm_90 -passes=number-functions
; CHECK-NOT: @needs_the_program
; CHECK: store ptr inttoptr (i64 4096 to ptr), ptr %out
; CHECK-NEXT: [[NUMBER:%.*]] = ptrtoint ptr %given to i64
; CHECK-NEXT: [[OWN:%.*]] = call ptr @function_with_number(i64 [[NUMBER]])
; CHECK-NEXT: call void [[OWN]]()
; CHECK: define internal ptr @function_with_number
; CHECK: i64 4096, label
; CHECK-NEXT: i64 8192, label
; CHECK-NEXT: ]
; CHECK: call void @__ferry_unknown_function()
; CHECK: ret ptr @stored
; CHECK: ret ptr @borrowed

@ferry.numbered = internal constant [4 x { i64, ptr }] [
  { i64, ptr } { i64 0, ptr @__ferry_unknown_function },
  { i64, ptr } { i64 4096, ptr @stored },
  { i64, ptr } { i64 8192, ptr @borrowed },
  { i64, ptr } { i64 12288, ptr @needs_the_program }]

define internal void @stored() {
  ret void
}

define internal void @borrowed() {
  ret void
}

define internal void @needs_the_program() {
  call void @undefined()
  ret void
}

define ptx_kernel void @kernel(ptr %out, ptr %given) {
  store ptr @stored, ptr %out
  call void %given()
  ret void
}

declare void @undefined()
declare void @__ferry_unknown_function()
