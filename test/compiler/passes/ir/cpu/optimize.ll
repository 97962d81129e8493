; Code for the checker gets LLVM's usual pipeline.
; RUN: -fsanitize=offload -passes=optimize
; CHECK: ret i32 6

define i32 @work() {
  %x = alloca i32
  store i32 3, ptr %x
  %value = load i32, ptr %x
  %twice = add i32 %value, %value
  ret i32 %twice
}
