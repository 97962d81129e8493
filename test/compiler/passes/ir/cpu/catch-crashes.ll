; Code that would run off its end traps, and a large frame is touched page by page.
; RUN: -passes=catch-crashes
; CHECK: call void @llvm.trap()
; CHECK-NEXT: unreachable
; CHECK: "probe-stack"="inline-asm"

define void @work() {
  unreachable
}
