; A `link` variable is read where the runtime points its pointer.
; RUN: -passes=indirect-variables
; CHECK: [[X:%.+]] = load ptr, ptr @x_decl_tgt_ref_ptr
; CHECK: load i32, ptr [[X]]

@x = global i32 0
@x_decl_tgt_ref_ptr = global ptr null

define i32 @get() {
  %value = load i32, ptr @x
  ret i32 %value
}
