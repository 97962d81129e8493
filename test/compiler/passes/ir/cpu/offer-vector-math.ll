; The vectorisers learn of a form of exp for four lanes.
; RUN: -passes=offer-vector-math
; CHECK: "vector-function-abi-variant"={{.*}}_ZGV_LLVM_N4v_exp(ferry.vector.exp.4x64)

define double @work(double %x) "target-cpu"="x86-64-v3" "ferry-vector-bytes"="32" {
  %y = call double @exp(double %x)
  ret double %y
}

declare double @exp(double) memory(none)
