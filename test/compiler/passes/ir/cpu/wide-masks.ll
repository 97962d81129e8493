; A mask that crosses from block to block does so as integers as wide as its data.
; RUN: -passes=wide-masks
; CHECK: [[WIDE:%.+]] = sext <8 x i1> %less to <8 x i32>
; CHECK: later:
; CHECK: icmp slt <8 x i32> [[WIDE]], zeroinitializer

define <8 x float> @work(<8 x float> %x, <8 x float> %y) "ferry-vector-bytes"="32" {
entry:
  %less = fcmp olt <8 x float> %x, %y
  br label %later
later:
  %least = select <8 x i1> %less, <8 x float> %x, <8 x float> %y
  ret <8 x float> %least
}
