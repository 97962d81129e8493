; Later passes learn that the function only reads its argument, and does not keep it.
; RUN: --offload-arch=sm_90 -passes=infer-attributes
; CHECK: define i32 @get(ptr readonly captures(none) %x)

define i32 @get(ptr %x) {
  %value = load i32, ptr %x
  ret i32 %value
}
